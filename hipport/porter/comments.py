"""The comments by which a user steers hipport: `hipport: off`, `hipport: on` and `hipport: ignore[rule]`."""

from typing import NamedTuple

from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.spans import Spans
from hipport.text.findings import Finding
from hipport.text.source import Source

_EVERY_RULE = "*"
_STEERING = rb"[/*#!\s]*hipport:\s*(off|on|ignore)\b(?:\s*\[([^]]*)\])?"


class Steering(NamedTuple):
    off: Spans
    """Neither ported nor checked."""
    ignored: set[tuple[int, str]]
    """A line and a rule whose findings there are not shown."""

    def ignores(self, finding: Finding) -> bool:
        return not self.ignored.isdisjoint([(finding.line, finding.rule), (finding.line, _EVERY_RULE)])


def read_steering(source: Source, comments: list[Span]) -> Steering:
    """An `ignore` covers its own line or, if it stands alone on it, the next one."""
    off: list[Span] = []
    ignored: set[tuple[int, str]] = set()
    off_since = None
    for start, end in comments if b"hipport:" in source.data else ():
        match = pattern_for(_STEERING).match(source.data, start, end)
        if match is None:
            continue
        if match[1] == b"ignore":
            line, _ = source.position(start)
            if not pattern_for(rb"\S").search(source.data, source.line_span(line)[0], start):
                line = source.position(end)[0] + 1
            rules = (match[2] or b"").decode(errors="replace").replace(",", " ").split()
            ignored.update((line, rule) for rule in rules or [_EVERY_RULE])
        elif match[1] == b"off" and off_since is None:
            off_since = start
        elif match[1] == b"on" and off_since is not None:
            off.append((off_since, end))
            off_since = None
    return Steering(Spans(off if off_since is None else [*off, (off_since, len(source.data))]), ignored)
