"""The filter."""

from pathlib import Path

from hipport.api.defaults import settings_for
from hipport.errors import system_errors_named
from hipport.porter.sources import Ported
from hipport.project.reach import port_alone
from hipport.settings import Settings
from hipport.text.source import STDIN, Source


@system_errors_named()
def port_code(code: str | bytes, name: str = STDIN, *, settings: Settings | None = None) -> Ported:
    """`.data` is self-contained HIP, and `.findings` say what stands in the way."""
    source = Source(name, code.encode(errors="surrogateescape") if isinstance(code, str) else code)
    return port_alone(source, settings_for(Path(name), settings))
