"""Make hipcc see ported text under the user's own paths, so that diagnostics, `__FILE__` and dependency files do too.

clang's `-remap-file` does it. Unlike `-ivfsoverlay`, which compares spellings of paths, it goes by the file's identity,
so a header that is reached through a symbolic link or `..` cannot slip through unported.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hipport.compat.headers import INCLUDE_DIR
from hipport.porter.sources import Ported


def overlay_of(ported: Sequence[Ported], scratch: Path) -> tuple[str, ...]:
    """The arguments with which hipcc reads the ported text for these files, and finds the helper headers."""
    contents = {Path(file.source.path): file.data for file in ported if file.data != file.source.data}
    folder = Path(tempfile.mkdtemp(prefix="overlay-", dir=scratch)).absolute()
    arguments = ["-isystem", str(INCLUDE_DIR)]
    for number, (path, data) in enumerate(contents.items()):
        # The option splits its value at a semicolon, so the user's path stays out of it: a link has the same identity.
        original, replacement = folder / f"{number}.original", folder / f"{number}.ported"
        original.symlink_to(path.absolute())
        replacement.write_bytes(data)
        arguments += ["-Xclang", "-remap-file", "-Xclang", f"{original};{replacement}"]
    # In a file, since a large project's list would pass the system's limit on the one string that hipcc gives to sh.
    listing = folder / "arguments"
    listing.write_bytes(b"\n".join(re.sub(rb"""[\s"'\\]""", rb"\\\g<0>", os.fsencode(word)) for word in arguments))
    return (f"@{listing}",)
