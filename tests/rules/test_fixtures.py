"""Each rule against its fixture, in which a line ends in `// expect: SEVERITY` or is a near miss."""

import re
import subprocess
from pathlib import Path

import pytest
from support import FIXTURES

from hipport.porter.sources import port_source
from hipport.project.neighbours import SearchPath
from hipport.project.output import write_copy
from hipport.project.tree import port_tree
from hipport.rules.registry import all_rules
from hipport.settings import Settings
from hipport.text.findings import Severity
from hipport.text.source import Source

RULES = {rule.name: rule for rule in all_rules()}
each_rule = pytest.mark.parametrize("name", RULES)


def fixture(name):
    return Source.read(FIXTURES / "rules" / f"{name}.cu")


def port(source, helper_prefix=None):
    return port_source(source, SearchPath((), Settings(), helper_prefix).context)


@each_rule
def test_finds_the_marked_lines_and_no_others(name):
    source = fixture(name)
    marks = (re.search(r"// expect: (\w+)", line) for line in source.data.decode().splitlines())
    expected = {(number, mark[1]) for number, mark in enumerate(marks, 1) if mark}
    worst = {}
    for finding in port(source).findings:
        if finding.rule == name and worst.get(finding.line, "note") == "note":
            worst[finding.line] = finding.severity.value
    assert expected
    assert set(worst.items()) == expected


@each_rule
@pytest.mark.parametrize("helper_prefix", [None, '"'])
def test_a_second_port_changes_nothing(name, helper_prefix):
    source = fixture(name)
    once = port(source, helper_prefix).data
    assert port(Source(source.path, once), helper_prefix).data.decode() == once.decode()


@each_rule
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(lambda data: data.replace(b"// expect", b"// \xe9\xd6\xd0 expect"), id="legacy-encoding"),
        pytest.param(lambda data: data.rstrip(b"\n"), id="no-final-newline"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing_else(name, save):
    source = fixture(name)
    clean, saved = port(source), port(Source(source.path, save(source.data)))
    assert saved.data == save(clean.data)
    assert list(map(str, saved.findings)) == list(map(str, clean.findings))


@each_rule
def test_the_page_has_a_summary_and_an_example(name):
    summary, blank, *_ = RULES[name].page.splitlines()
    assert summary.endswith(".")
    assert not blank
    assert "```cuda" in RULES[name].page
    assert "```cpp" in RULES[name].page


@each_rule
def test_a_fixture_compiles_unless_something_is_blocked(name, rocm, tmp_path):
    source = fixture(name)
    result = port_tree(Path(source.path), Settings())
    expects_error = b"// expect: error" in source.data
    assert any(finding.severity is Severity.ERROR for finding in result.findings) == expects_error
    if not expects_error:
        write_copy(result, tmp_path)
        command = [rocm.hipcc, "--offload-arch=gfx942", "--cuda-device-only", "-fsyntax-only", "-w", f"{name}.cu"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
