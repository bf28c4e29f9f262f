"""Work, memory and output grow in step with the input. Nothing is timed; benchmarks/growth.py does that."""

import cProfile
import gc
import json
import random
import re
import sys
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
from sarif_pydantic import Sarif

from benchmarks.growth import DIRECTIONS, HEAD, LEAF, each
from hipport.project import neighbours
from hipport.project.baseline import beyond_baseline, write_baseline
from hipport.project.checking import Checked
from hipport.project.reach import port_alone
from hipport.project.tree import Tree, port_files
from hipport.report.assessment import Assessment
from hipport.report.data import as_json, as_sarif
from hipport.report.porting_page import as_html
from hipport.report.terminal import as_text
from hipport.rules.flow import effort, functions, macros, ranges
from hipport.settings import Settings
from hipport.syntax.code import Code
from hipport.syntax.include_graph import IncludeGraph
from hipport.syntax.string_macros import StringMacros
from hipport.syntax.words import WordFinder
from hipport.text.source import Source

FILES = {direction.name: direction.files for direction in DIRECTIONS}
BOUNDED = [name for name in FILES if name.startswith("flow: ")] + [
    *(
        "else-if chain of returns",
        "chain of bare ifs",
        "early returns",
        "shared variables",
        "#if blocks that are switched",
    )
]
"""Here a piece costs more than the one before until one of the analysis's limits is reached."""
LONG_LINES = ["long line", "long line, not ASCII"]


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)


def port(files, reads=None):
    def read(name):
        if reads is not None:
            reads[name] += 1
        return Source(name, files[name].encode())

    return port_files(Tree(Path("/project"), sorted(files), read), Settings())


def assessed(name, size):
    result = port(FILES[name](size))
    return Assessment("project", ("gfx942",), Checked(["a.cu"], result.findings, result.ported))


def calls(action, *arguments):
    profile = cProfile.Profile()
    gc.disable()  # Hypothesis leaves a callback on the collector, whose calls would be counted.
    try:
        profile.runcall(action, *arguments)
    finally:
        gc.enable()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.fixture
def scanned(monkeypatch):
    """Counts the bytes that rules ask to have read, which a count of calls would miss."""
    total = Counter()
    find, words_in = Code.find, Code.words_in

    def counted_find(code, pattern, within=None):
        total["bytes"] += max(within[1] - within[0], 0) if within else len(code.text)
        return find(code, pattern, within)

    def counted_words_in(code, start, end):
        total["bytes"] += end - start
        return words_in(code, start, end)

    monkeypatch.setattr(Code, "find", counted_find)
    monkeypatch.setattr(Code, "words_in", counted_words_in)
    return total


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(effort, "TO_START", 1000)
    monkeypatch.setattr(effort, "PER_NODE", 10)
    monkeypatch.setattr(functions, "_MOST_NODES", 100)
    monkeypatch.setattr(macros, "_MOST_TOKENS", 100)
    monkeypatch.setattr(macros, "_DEEPEST", 8)
    monkeypatch.setattr(ranges, "_EFFORT", 20)


@pytest.mark.parametrize("name", FILES)
def test_each_further_piece_of_input_costs_the_same(name, scanned, monkeypatch, request):
    monkeypatch.setattr("hipport.syntax.words._SEARCHES_PER_INDEX", 0)  # the change of method would be a step
    if name in BOUNDED:
        request.getfixturevalue("low_limits")
    sizes = (40, 80, 120) if name in BOUNDED else (3, 6, 9)
    slacks = 1.02, 1.15 if name in BOUNDED else 1.02  # Larger numbers take more bytes. A square would give 1.67.

    def cost(size):
        scanned.clear()
        return calls(port, FILES[name](size)), scanned["bytes"]

    re.purge()  # Once other tests have filled its cache, each pattern that is compiled pushes out one in use.
    # The lesser of two, since one run may fill a cache or collect what other tests have left.
    costs = [min(cost(size), cost(size)) for size in sizes]
    for slack, small, medium, large in zip(slacks, *costs, strict=True):
        assert large - medium <= slack * (medium - small)


def rules_of(text):
    return [finding.rule for finding in port({"a.cu": text}).findings]


def in_kernel(body):
    return HEAD + body + "}"


LEAVING = "if (v0 >= 32) { p[v0] = p[0]; return; } __syncthreads();"


@pytest.mark.parametrize(
    "body",
    [
        "if (x) {}" + each("else if (q[0] == @) x = @;", 1100),
        "v0 = q[0]" + each(" + q[@]", 1100) + "; v0 = threadIdx.x;",
        each("v0 += 1 << (v0 & q[@]); if (lane < @) x += 1;", 120) + "q[0] = (size_t)x; v0 = threadIdx.x;",
        "unknown_t y = v0;" + "y = y * y;" * 60 + "q[0] = 1 << y; if (y) return;",
        "k<<<dim3(), dim3()>>>(p, q);",
        "auto tile = tiled_partition<1 << 30>(block); if (lane) tile.sync(); else tile.sync();",
        "if (lane) __syncwarp(1e999); else __syncwarp(1e999);",
    ],
    ids=lambda body: body[:20],
)
def test_a_long_or_odd_kernel_is_read_to_its_end(body):
    rules = rules_of(in_kernel(body + LEAVING))
    assert "early-return" in rules
    assert "not-analysed" not in rules


@pytest.mark.parametrize(
    "text",
    [
        in_kernel("x = " + "lane ? 1 : " * 1100 + "0;"),
        in_kernel("auto f0 = [] {};" + each("auto f~ = [&] { f@(); f@(); };", 40) + "f40();"),
        "#define M0 x++;\n" + each("#define M~ M@ M@\n", 40) + in_kernel("M40"),
        "#define M0 x++;\n" + each("#define M~ M@\n", 1100) + in_kernel("M1100"),
        "#define J(x) x##x\n#define D(x) J(x)\n" + in_kernel("D(" * 40 + "x" + ")" * 40 + ";"),
        LEAF + each("__device__ int f~(int v) { return f@(v); }\n", 150) + in_kernel("f150(1);"),
    ],
    ids=["choices", "lambdas that double", "macros that double", "chain of macros", "names that double", "calls"],
)
def test_a_kernel_past_a_limit_is_said_not_to_be_analysed(text):
    assert any(finding.message.startswith("kernel k could not be read") for finding in port({"a.cu": text}).findings)


@pytest.mark.parametrize("name", ["else-if chain of returns", "chain of bare ifs", "namespaces and usings"])
def test_a_chain_may_be_longer_than_the_stack_is_deep(name):
    assert port(FILES[name](sys.getrecursionlimit())).files


def test_an_asm_may_hold_more_conditionals_than_the_stack_is_deep():
    pieces = '#if A\n"trap;"\n#else\n"exit;"\n#endif\n' * sys.getrecursionlimit()
    code = Code(Source("a.cu", pieces.encode()))
    assert next(StringMacros(code, lambda _: [])._variants((0, len(pieces))))


def test_the_end_of_a_chain_through_folders_is_reached(tmp_path):
    for index in range(40):
        (folder := tmp_path / f"{index:0200}").mkdir()
        (folder / "h.h").write_text(f'#include "../{index + 1:0200}/h.h"\n')
    (folder / "h.h").write_text("__device__ int lanes() { return warpSize; }\n")
    result = port_alone(Source.read(tmp_path / f"{0:0200}" / "h.h"), Settings())
    assert [finding.rule for finding in result.findings] == ["outside-tree"]


@pytest.mark.parametrize("name", LONG_LINES)
def test_memory_for_a_long_line(name):
    def peak(size):
        tracemalloc.start()
        findings = port(FILES[name](size)).findings
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert {finding.source_line for finding in findings} == {FILES[name](size)["a.cu"]}
        return most

    peak(1)
    assert peak(100) <= 12 * peak(10)


@pytest.mark.parametrize("name", LONG_LINES)
@pytest.mark.parametrize("render", [as_text, as_json, as_sarif, as_html])
def test_reports_of_a_long_line(name, render):
    small, large = assessed(name, 6), assessed(name, 60)
    assert len(render(large)) <= 12 * len(render(small))
    assert calls(render, large) <= 12 * calls(render, small)


@pytest.mark.parametrize("name", LONG_LINES)
def test_a_clipped_line_still_shows_the_finding(name):
    assessment, line = assessed(name, 10), FILES[name](10)["a.cu"]
    (run,) = Sarif.model_validate_json(sarif := as_sarif(assessment)).runs
    places = [result["locations"][0]["physicalLocation"] for result in json.loads(sarif)["runs"][0]["results"]]
    assert len(run.results) == len(assessment.findings)
    for entry, place in zip(json.loads(as_json(assessment))["findings"], places, strict=True):
        region, context = place["region"], place["contextRegion"]
        assert region["startColumn"] == len(line.encode()[: entry["column"] - 1].decode()) + 1
        assert context["startColumn"] <= region["startColumn"] < region["endColumn"] <= context["endColumn"]
        assert context["snippet"]["text"] == line[context["startColumn"] - 1 : context["endColumn"] - 1]
        assert (entry["source_line"], entry["source_line_skipped"]) == (
            context["snippet"]["text"],
            context["startColumn"] - 1,
        )


@pytest.mark.parametrize("name", LONG_LINES)
def test_baselines_of_a_long_line(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    errors = [finding for finding in assessed(name, 10).findings if not finding.routine]
    changed = [finding._replace(source_line=finding.source_line + ";") for finding in errors]
    write_baseline(errors, ["a.cu"], new := tmp_path / "new.json")
    assert new.stat().st_size < 500
    stored = json.loads(new.read_text())
    stored["findings"][0]["code"] = "".join(errors[0].source_line.split())
    (whole := tmp_path / "whole.json").write_text(json.dumps(stored))
    for baseline in (new, whole):
        assert beyond_baseline(errors, baseline) == []
        assert beyond_baseline(changed, baseline) == changed


def test_a_header_larger_than_the_cache_is_not_read_for_each_source(monkeypatch):
    monkeypatch.setattr(neighbours, "_CACHED_BYTES", 100)
    port(FILES["sources of one big header"](20), reads := Counter())
    assert reads["big.h"] == 2  # To port it, and to see which builds meet its blocker.


def test_the_cache_lets_go_of_files(monkeypatch):
    monkeypatch.setattr(neighbours, "_CACHED_BYTES", 100)
    files = neighbours.TreeFiles([], lambda name: Source(name, b"int a_variable_with_a_long_name;"), Settings())
    for index in range(100):
        assert files.next_unit(f"{index}.cu").visible
    assert len(files.graph.files) < 10


@pytest.mark.parametrize("seed", range(20))
def test_the_graph_agrees_with_a_plain_walk(seed):
    chance = random.Random(seed)
    includes = {file: chance.sample(range(12), chance.randrange(3)) for file in range(12)}
    summaries = {file: {"key": chance.randrange(1, 4)} if chance.random() < 0.6 else {} for file in includes}
    graph, edges, summary = IncludeGraph(), includes.get, summaries.get
    for root in chance.sample(range(12), 12):
        walk = [root]
        for file in walk:
            walk += [included for included in includes[file] if included not in walk]
        values = list(dict.fromkeys(summaries[file]["key"] for file in walk if summaries[file]))
        reached = graph.reached(root, edges)
        assert list(reached) == walk
        assert reached.has(summary, "key") == bool(values)
        assert list(reached.nearest_values(summary, "key")) == values
        assert sorted(reached.values(summary, "key")) == sorted(values)


def test_words_are_the_same_from_the_index():
    text = b"ab a(ab)abc,ab"
    finder = WordFinder(text)
    spans = [(start, end) for end in range(len(text) + 1) for start in range(end + 1)]
    rounds = [[list(finder.offsets(b"ab", *span)) for span in spans] for _ in range(10)]
    assert finder._index
    assert rounds[0] == rounds[-1]
