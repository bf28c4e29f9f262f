"""Findings for other programs: hipport's own JSON, and SARIF 2.1.0."""

import hashlib
import json
import os
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from hipport.porter.catalogue import rule_pages
from hipport.project.baseline import Mark, mark_of
from hipport.report.assessment import Assessment
from hipport.text.findings import Finding, Severity
from hipport.text.lines import window

JSON_VERSION = 1
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_FIELDS = ("rule", "severity", "path", "line", "column", "message", "source_line", "library")
_ROOT = "%SRCROOT%"


def as_json(assessment: Assessment) -> str:
    counts = assessment.counts
    summary = {
        "files": len(assessment.checked.files),
        **{f"{severity}s": counts[severity] for severity in Severity},
        "ported": assessment.checked.ported.total(),
        "in_baseline": assessment.known,
    }
    findings = list(map(_fields, assessment.findings))
    return _dumped({"version": JSON_VERSION, **_scope(assessment), "summary": summary, "findings": findings})


def _scope(assessment: Assessment) -> dict[str, object]:
    compiled = assessment.checked.compiled
    return {"targets": assessment.targets, "compiled": compiled and compiled._asdict()}


def _fields(finding: Finding) -> dict[str, object]:
    fields: dict[str, object] = {name: getattr(finding, name) for name in _FIELDS}
    shown = window(finding)
    if not shown.is_whole:
        fields |= {"source_line": shown.before + shown.after, "source_line_skipped": shown.skipped}
    return fields


def as_sarif(assessment: Assessment) -> str:
    pages = rule_pages()
    rules = sorted({finding.rule for finding in assessment.findings})
    seen: Counter[Mark] = Counter()
    results = []
    for finding in assessment.findings:
        seen[mark := mark_of(finding)] += 1
        results.append(_result(finding, rules.index(finding.rule), f"{_digest(mark)}:{seen[mark]}"))
    driver = {"name": "hipport", "version": version("hipport"), "rules": [_rule(name, pages[name]) for name in rules]}
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": _scope(assessment),
    }
    return _dumped({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(name: str, page: str) -> dict[str, object]:
    summary = {"text": page.partition("\n")[0]}
    return {
        "id": name,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": page, "markdown": page},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> dict[str, object]:
    path = Path(finding.path)
    file = {"uri": path.as_uri()} if path.is_absolute() else {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT}
    place = {"artifactLocation": file, **_regions(finding)}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"hipportLine/v1": fingerprint},
    }


def _regions(finding: Finding) -> dict[str, object]:
    shown = window(finding)
    text, column = shown.before + shown.after, shown.skipped + len(shown.before) + 1
    region = {"startLine": finding.line, "startColumn": column}
    context = {"startLine": finding.line, "snippet": {"text": text}}
    if not shown.is_whole:
        # A region runs to the end of its line unless it says otherwise, and has to lie inside its context.
        region["endColumn"] = column + len(shown.after[:1])
        context |= {"startColumn": shown.skipped + 1, "endColumn": shown.skipped + len(text) + 1}
    return {"region": region, "contextRegion": context}


def _digest(mark: Mark) -> str:
    return hashlib.sha256(ascii(tuple(mark)).encode()).hexdigest()[:20]


def _dumped(document: dict[str, object]) -> str:
    return json.dumps(document, indent=2) + "\n"
