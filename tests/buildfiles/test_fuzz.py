"""Seeded mutations of real build files. HIPPORT_FUZZ_ROUNDS makes a longer run."""

import os
import random
import re

import pytest
from support import FIXTURES

from hipport.buildfiles.both import unguarded
from hipport.errors import HipportError

ROUNDS = int(os.environ.get("HIPPORT_FUZZ_ROUNDS", "300"))
WORDS = r"""$( ${ $< ) } > ( , ; : = += " ' \ \" # [[ ]] [ ] é nvcc CUDA -Xcompiler -Xlinker -gencode -arch -G -x -l
    -lcuda -I /usr/local/cuda $(CUDA_HOME) $(shell $(eval $(addprefix define endef ifeq endif CUDA::nvml COMMAND"""
PIECES = [*re.findall(r"\S+|\s", WORDS), "\\\n", "\r\n", "\n\t"]
SETUP = """from torch.utils.cpp_extension import CUDA_HOME
flags = ["-gencode", f"arch=compute_{n}", "-Xcompiler", "-fPIC,-Wall"]
if CUDA_HOME:
    flags.append("-G")
    flags.append("--restrict")
setup(libraries=("cublas", "cudnn"), extra_compile_args={"nvcc": ["-t", n, "-I/usr/local/cuda/include"] + flags})
"""
SEEDS = {
    "Makefile": [path.read_text() for path in sorted((FIXTURES / "builds/make").glob("*[ek]")) if path.is_file()],
    "CMakeLists.txt": [path.read_text() for path in sorted((FIXTURES / "builds/cmake").rglob("CMakeLists.txt"))],
    "setup.py": [SETUP],
    "pyproject.toml": ['libraries = ["cudart", "cudnn"]\nnvcc-args = ["-gencode", "arch=compute_80", "-G"] # "x"\n'],
}


def mutated(text, generator):
    tokens = re.findall(r"[\w.-]+|.|\n", text)
    for _ in range(generator.randint(1, 6)):
        start = generator.randrange(len(tokens))
        tokens[start : start + generator.randint(0, 3)] = generator.choices(PIECES + tokens, k=generator.randint(1, 3))
    return "".join(tokens)


def shuffled(text, generator):
    lines = re.findall(r"(?:.*[\\(]\n|.*\n(?=  ))*.*\n", text)
    return "".join(generator.choices(lines, k=len(lines)))


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_give_findings_inside_the_file_or_a_clear_refusal(port, name):
    for seed in range(ROUNDS):
        generator = random.Random(seed)
        text = mutated(generator.choice(SEEDS[name]), generator)
        try:
            result = port(name, text, again=False)
        except HipportError as error:
            assert "nested deeper" in str(error)
            continue
        assert all(0 <= edit.start <= edit.end <= len(text.encode()) for item in result.findings for edit in item.edits)
        assert all("\n" not in item.message for item in result.findings), seed


@pytest.mark.parametrize("name", SEEDS)
def test_shuffled_lines_port_once(port, name):
    for seed in range(ROUNDS // 10):
        generator = random.Random(seed)
        result = port(name, shuffled(generator.choice(SEEDS[name]), generator))
        assert "-gencode" not in result.text or result.caveats, seed


@pytest.mark.parametrize("name", SEEDS)
def test_a_switch_keeps_nvidias_text_in_damaged_and_shuffled_files(ports, name):
    for seed in range(ROUNDS // 5):
        generator = random.Random(seed)
        text = generator.choice(SEEDS[name])
        text = shuffled(text, generator) if seed % 2 else mutated(text, generator)
        project = ports({name: text, "host.c": ""})
        assert unguarded(name, project.both[name].decode()) == text, seed
