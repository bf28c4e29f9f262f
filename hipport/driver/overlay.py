"""Make hipcc see ported text under the user's own paths, so that diagnostics, `__FILE__` and dependency files do too.

clang's `-remap-file` does it. Unlike `-ivfsoverlay`, which compares spellings of paths, it goes by the file's identity,
so a header that is reached through a symbolic link or `..` cannot slip through unported.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from hipport.compat.headers import INCLUDE_DIR
from hipport.errors import HipportError
from hipport.porter.sources import Ported
from hipport.toolchain.arguments import argument_file


def overlay_of(ported: Sequence[Ported], scratch: Path) -> tuple[str, ...]:
    """The arguments with which hipcc reads the ported text for these files, and finds the helper headers."""
    contents = {Path(file.source.path): file.data for file in ported if file.data != file.source.data}
    folder = Path(tempfile.mkdtemp(prefix="overlay-", dir=scratch)).absolute()
    arguments = ["-isystem", str(INCLUDE_DIR)]
    for number, (path, data) in enumerate(contents.items()):
        original, replacement = _without_semicolon(path, folder / f"{number}.original"), folder / f"{number}.ported"
        replacement.write_bytes(data)
        arguments += ["-Xclang", "-remap-file", "-Xclang", f"{original};{replacement}"]
    # In a file, since a large project's list would pass the system's limit on the one string that hipcc gives to sh.
    listing = folder / "arguments"
    listing.write_bytes(argument_file(arguments))
    return (f"@{listing}",)


def _without_semicolon(file: Path, link: Path) -> Path:
    """A name for the file at which `-remap-file` does not split its value. A link has the same identity."""
    link.symlink_to(file.absolute())
    for name in (link, file):
        if ";" not in str(name):
            return name
    raise HipportError(f"clang cannot take a semicolon in both {file} and {link.parent}; rename one of them")
