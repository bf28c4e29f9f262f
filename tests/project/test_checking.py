"""What `hipport check` reads and reports: paths, git's index and history, the baseline and the choice of rules."""

import json

import pytest
from support import git, hipport, write_files

BLOCKED = "void f() { cudaOccupancyMaxActiveClusters(); }\n"
OTHER = "void g() { cudaOccupancyMaxActiveClusters(); }\n"
CLEAN = "void f() { cudaFree(0); }\n"
LARGE = "__global__ void k(char* p) { __shared__ char tile[100000]; *p = tile[*p]; }\n"


def commit(folder, files):
    git(write_files(folder, files), "add", "-A")
    git(folder, "commit", "-m", "change")


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "-b", "main")
    return tmp_path


def places(folder, *arguments, **options):
    done = hipport("check", "--format", "json", *arguments, cwd=folder, **options)
    assert done.returncode < 2, done.stderr
    return [f"{finding['path']}:{finding['line']}" for finding in json.loads(done.stdout)["findings"]]


def test_paths_are_shown_from_the_working_folder_and_read_once(repository):
    write_files(repository, {"a/one.cu": BLOCKED, "b/two.cu": BLOCKED, "b/skip.cu": BLOCKED, "notes.md": BLOCKED})
    arguments = [".", "one.cu", "../b/two.cu", "../notes.md"]
    assert places(repository / "a", *arguments) == ["one.cu:1", "../b/two.cu:1"]
    assert places(repository, "--exclude", "skip.cu") == ["a/one.cu:1", "b/two.cu:1"]
    assert places(repository, "-", stdin=BLOCKED) == ["<stdin>:1"]


def test_one_file_is_read_among_the_repositorys_headers(repository):
    own = "inline void cudaOccupancyMaxActiveClusters() {}\n"
    write_files(repository, {"src/a.cu": "#include <own.h>\n" + BLOCKED, "include/own.h": own})
    assert places(repository, "src/a.cu") == []


def test_a_file_of_any_name_is_read_if_a_source_includes_it(repository):
    commit(repository, {"a.cu": '#include "ops/all.inc"\n', "ops/all.inc": '#include "one.def"\n', "ops/one.def": ""})
    git(write_files(repository, {"ops/one.def": BLOCKED, "ops/unused.def": BLOCKED}), "add", ".")
    calls = [[], ["ops/one.def", "ops/unused.def"], ["--staged"], ["--since", "HEAD"]]
    assert [places(repository, *call) for call in calls] == [["ops/one.def:1"]] * 4
    said = [hipport("check", *quiet, "ops/unused.def", cwd=repository).stderr for quiet in ([], ["--quiet"])]
    assert ["is skipped" in text for text in said] == [True, False]


def test_findings_depend_on_the_target(tmp_path):
    write_files(tmp_path, {"a.cu": LARGE})
    assert (places(tmp_path, "--arch", "gfx942"), places(tmp_path, "--arch", "gfx950")) == (["a.cu:1"], [])


def test_choice_of_rules_and_exit_status(tmp_path):
    write_files(tmp_path, {"a.cu": BLOCKED + LARGE, "clean.cu": CLEAN})
    assert places(tmp_path, "--select", "shared-memory-limit") == ["a.cu:2"]
    assert places(tmp_path, "--ignore", "shared-memory-limit,cuda-name") == ["a.cu:1"]
    calls = [["a.cu"], ["a.cu", "--fail-on=never"], ["clean.cu", "--fail-on=warning"], ["clean.cu", "--fail-on=note"]]
    assert [hipport("check", *call, cwd=tmp_path).returncode for call in calls] == [1, 0, 0, 1]


def test_staged_reads_the_index(repository):
    git(write_files(repository, {"first.cu": BLOCKED}), "add", ".")
    assert places(repository, "--staged") == ["first.cu:1"]
    commit(repository, {})
    git(write_files(repository, {"sub/bad é.cu": BLOCKED, "good.cu": CLEAN, "gone.cu": BLOCKED}), "add", ".")
    write_files(repository, {"sub/bad é.cu": CLEAN, "good.cu": BLOCKED, "untracked.cu": BLOCKED})
    (repository / "gone.cu").unlink()
    assert places(repository / "sub", "--staged") == ["../gone.cu:1", "bad é.cu:1"]


def test_since_reports_only_what_this_branch_added(repository):
    commit(repository, {"kept.cu": BLOCKED, "edited.cu": BLOCKED, "renamed.cu": LARGE})
    git(repository, "branch", "topic")
    commit(repository, {"kept.cu": CLEAN})
    git(repository, "switch", "topic")
    git(repository, "mv", "renamed.cu", "moved.cu")
    commit(repository, {"edited.cu": "// a comment\n" + OTHER + BLOCKED})
    write_files(repository, {"untracked.cu": BLOCKED})
    assert places(repository, "--since", "main") == ["edited.cu:2", "untracked.cu:1"]


def test_a_baseline_survives_moved_lines_and_hides_no_copy(repository):
    write_files(repository, {"src/a.cu": BLOCKED, "src/b.cu": "#include <cudnn.h>\n" + OTHER})
    assert (
        hipport("check", "--write-baseline", cwd=repository).stdout == "hipport-baseline.json now holds 3 findings.\n"
    )
    write_files(repository, {"src/a.cu": "\r\n\r\n    " + BLOCKED})
    assert places(repository) == places(repository / "src", "a.cu") == []
    assert len(places(repository, "--no-baseline")) == 3

    write_files(repository, {"src/a.cu": BLOCKED + BLOCKED})
    assert places(repository) == ["src/a.cu:2"]
    hipport("check", "a.cu", "--write-baseline", cwd=repository / "src")
    assert places(repository) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--select", "unsupported-nam"], "did you mean 'unsupported-name'"),
        (["--since=--output=x"], "git knows no commit"),
        (["--baseline", "gone.json"], "no such baseline"),
        (["--baseline", "a.cu"], "is not a baseline"),
        (["--baseline", "later.json"], "has version 2"),
        (["--baseline", "a.cu", "--write-baseline"], "is not a baseline"),
        (["gone.cu"], "does not exist"),
    ],
)
def test_a_wrong_call_gets_one_line(repository, arguments, complaint):
    write_files(repository, {"a.cu": CLEAN, "later.json": '{"version": 2}'})
    done = hipport("check", *arguments, cwd=repository)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert complaint in done.stderr
