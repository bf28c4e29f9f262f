"""The few lines that end a port: what was ported, what carries a caveat and what is blocked."""

from collections import Counter

from hipport.compat.headers import is_helper_file
from hipport.project.tree import TreePort
from hipport.text.findings import Finding, Severity

_MOST_PLACES = 6


def summarize(port: TreePort) -> str:
    changed = [name for name in port.files if not is_helper_file(name)]
    warnings = [finding for finding in port.findings if finding.severity is Severity.WARNING]
    errors = [finding for finding in port.findings if finding.severity is Severity.ERROR]
    helpers = len(port.files) - len(changed)
    ported = f"{counted(port.ported.total(), 'construct')} in {counted(len(changed), 'file')}" if changed else "nothing"
    lines = [f"Ported:  {ported}" + (f", with {counted(helpers, 'helper')} in hipport_compat/" if helpers else "")]
    lines += _section("Caveats:", warnings)
    lines += _section("Blocked:", errors)
    if not warnings and not errors:
        lines.append("No known hazards. That is read from the source; `hipport verify` compares the numbers.")
    return "\n".join(lines)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _section(title: str, findings: list[Finding]) -> list[str]:
    lines = [f"{title} {len(findings) or 'none'}"]
    for rule, count in Counter(finding.rule for finding in findings).most_common():
        places = [f"{finding.path}:{finding.line}" for finding in findings if finding.rule == rule]
        listed = places if count <= _MOST_PLACES else places[:2]
        rest = f" and {count - len(listed)} more" if len(listed) < count else ""
        lines.append(f"  {count:4} {rule}: {', '.join(listed)}{rest}")
    return lines
