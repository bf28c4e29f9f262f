"""The part of a function's declaration that comes before its name."""

from hipport.syntax.code import Code
from hipport.syntax.scopes import Function

_LEADING = rb'template\b\s*<?|extern\s*(?:"\s*"|(?=template\b))|(?:public|private|protected)\s*:|\[\[.*?\]\]'


def past_template_lines(code: Code, function: Function) -> int:
    """Where one more qualifier can go."""
    offset = function.start
    while line := code.match(_LEADING, offset):
        past = code.angle_end(line.end() - 1) if line[0].endswith(b"<") else line.end()
        offset = code.after(past or line.end()).start
    return offset
