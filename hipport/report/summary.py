"""The few lines that end a port: what was ported, what carries a caveat and what is blocked."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hipport.compat.headers import is_helper_file
from hipport.project.compiled import READ, basis
from hipport.project.tree import TreePort
from hipport.text.findings import Finding, Severity

_MOST_PLACES = 6
_FATES = {"are kept": "kept", "is ignored": "ignored", "stay off": "switched off"}


def summarize(port: TreePort, *, is_final: bool = True) -> str:
    """It is not final if a build follows."""
    changed = [name for name in port.files if not is_helper_file(name)]
    warnings = [finding for finding in port.findings if finding.severity is Severity.WARNING]
    errors = [finding for finding in port.findings if finding.severity is Severity.ERROR]
    helpers = len(port.files) - len(changed)
    ported = f"{counted(port.ported.total(), 'construct')} in {counted(len(changed), 'file')}" if changed else "nothing"
    lines = [f"Ported:  {ported}" + (f", with {counted(helpers, 'helper')} in hipport_compat/" if helpers else "")]
    lines += own_hip_lines(port.findings)
    repairs = [finding for file in port.repairs.values() for finding in file.findings]
    lines += section("Repaired:", repairs) if repairs else []
    lines += section("Caveats:", warnings)
    lines += section("Blocked:", errors)
    unread = [finding for finding in port.findings if finding.rule == "not-analysed"]
    lines += [_unread_line(unread)] if unread else []
    opening = "" if warnings or errors else "No known hazards in the rest. " if unread else "No known hazards. "
    if port.compiled:
        lines.append(f"{opening}{basis(port.compiled)} Nothing was run; `hipport verify` compares the numbers.")
    else:
        advice = "; --compile asks the compiler, and `hipport verify` compares the numbers" if is_final else ""
        lines.append(f"{opening}That is {READ}{advice}.")
    return "\n".join(lines)


def _unread_line(notes: Sequence[Finding]) -> str:
    kernels = sum(note.message.startswith("kernel") for note in notes)
    counts = (kernels, "kernel"), (len(notes) - kernels, "device function")
    what = " and ".join(counted(number, noun) for number, noun in counts if number)
    return f"Not analysed: {what}, the first at {notes[0].path}:{notes[0].line} (hipport explain not-analysed)"


def own_hip_lines(findings: Iterable[Finding]) -> list[str]:
    """Says that a project has HIP branches of its own, and what becomes of them."""
    notes = [finding for finding in findings if finding.rule == "own-hip" and not finding.routine]
    files = {fate: len({note.path for note in notes if fate in note.message}) for fate in _FATES}
    parts = [f"{text} in {counted(files[fate], 'file')}" for fate, text in _FATES.items() if files[fate]]
    return [f"Own HIP: the project's branches are {', and '.join(parts)} (hipport explain own-hip)"] if parts else []


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def section(title: str, findings: Sequence[Finding]) -> list[str]:
    lines = [f"{title} {len(findings) or 'none'}"]
    for rule, count in Counter(finding.rule for finding in findings).most_common():
        places = [f"{finding.path}:{finding.line}" for finding in findings if finding.rule == rule]
        listed = places if count <= _MOST_PLACES else places[:2]
        rest = f" and {count - len(listed)} more" if len(listed) < count else ""
        lines.append(f"  {count:4} {rule}: {', '.join(listed)}{rest}")
    return lines
