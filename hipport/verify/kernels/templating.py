"""The templates of harnesses and drafts."""

import json
import re
import shlex
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["toml"] = json.dumps
    environment.filters["key"] = lambda name: name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name)
    environment.filters["shell"] = shlex.quote
    environment.filters["comment"] = lambda text: " ".join(text.split())
    return environment.get_template(template).render(values)
