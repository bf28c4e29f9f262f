"""The filter itself, apart from its options."""

import sys
from pathlib import Path

from hipport import api
from hipport.cli.common import print_findings
from hipport.errors import HipportError
from hipport.porter.sources import Ported
from hipport.text.source import Source


def filter_plainly(name: str) -> None:
    port = port_named(name, ())
    print_findings(port.findings)
    write_to_output(port)


def write_to_output(port: Ported) -> None:
    sys.stdout.buffer.write(port.data)
    sys.stdout.flush()


def port_named(name: str, arch: tuple[str, ...]) -> Ported:
    """Port a file or, for `-`, standard input."""
    if Path(name).is_dir():
        raise HipportError(f"{name}: is a folder; use `hipport port {name} -o DIR`")
    if name != "-" and name.isalpha() and not Path(name).exists():
        raise HipportError(f"{name}: no such command or file; `hipport --help` lists the commands")
    source = Source.from_stdin() if name == "-" else Source.read(Path(name))
    return api.port_code(source.data, source.path, settings=api.settings_for(source.path, arch=arch))
