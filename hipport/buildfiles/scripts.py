"""Point at the CUDA builds in scripts, and in build systems that hipport does not port."""

import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat
from hipport.text.findings import Finding

_CALLS_NVCC = r"(?<![\w.-])nvcc(?:\.exe)?(?![\w./-])"
_BUILDS_CUDA = r"\bcuda_(?:library|binary)\(|<CudaCompile\b|\.cuda\(true\)|\b(?:project|add_languages)\(.*'cuda'"
_ONLY_TALKS = r"\s*(?:#|//|dnl\b|::|@?(?i:rem|echo)\b|printf\b)"


def check_script(text: str) -> Iterator[Finding]:
    for line in re.finditer(r"[^\r\n]+", text) if re.search("nvcc|cuda|Cuda", text) else ():
        code = re.split(r"\s#", line[0], maxsplit=1)[0]
        match = None if re.match(_ONLY_TALKS, code) else re.search(f"{_CALLS_NVCC}|{_BUILDS_CUDA}", code)
        if match:
            word = Word(line.start() + match.start(), line.start() + match.end(), match[0])
            message = (
                "this file builds with nvcc and is not ported; call hipcc here, "
                'or run it after eval "$(hipport env)", which puts a stand-in for nvcc on PATH'
            )
            yield caveat(word, pages.UNPORTED, message)
