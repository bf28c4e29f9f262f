"""The rules under rewording, and that the rewordings give programs."""

import re
import subprocess
from itertools import islice
from random import Random

import pytest
from click.testing import CliRunner

from tools.reword.__main__ import main
from tools.reword.corpus import Case, load_cases
from tools.reword.score import REQUIRED_RECALL, score
from tools.reword.trials import REWORDINGS, judge, original, reworded, trials

CASES = load_cases()


def described(outcomes):
    return [(item.trial.case.rule, item.trial.case.name, item.trial.steps) for item in outcomes if not item.holds]


def results(name, text):
    """What a rewording makes of a text under many seeds."""
    start = original(Case("", "", True, text))
    found = (reworded(start, name, Random(seed)) for seed in range(40))
    return {" ".join(trial.program.text.split()) for trial in found if trial}


def joined(programs):
    """Many programs as one source, each in a namespace and with its own macros."""
    includes = {line for text in programs for line in re.findall(r"#include <.*>\n", text)}
    parts = sorted(includes)
    for number, text in enumerate(programs):
        parts.append(f"namespace program{number} {{\n{re.sub('#include <.*>', '', text)}}}\n")
        parts += [f"#undef {name}\n" for name in re.findall(r"#define (\w+)", text)]
    return "".join(parts)


def test_the_corpus_is_judged_rightly_as_written():
    assert described(judge(original(case)) for case in CASES) == []


def test_the_findings_survive_rewording():
    outcomes = [judge(trial) for trial in trials(CASES, list(REWORDINGS), seed=1, composed=2, share=0.1)]
    assert described(item for item in outcomes if not item.trial.case.is_hazard) == []
    assert score(outcomes).recall >= REQUIRED_RECALL, described(outcomes)


def test_reworded_programs_compile(nvcc, tmp_path):
    sample = list(trials(CASES, list(REWORDINGS), seed=2, composed=1, share=0))
    for name in REWORDINGS:
        alone = (reworded(original(case), name, Random(2)) for case in Random(name).sample(CASES, len(CASES)))
        sample += islice(filter(None, alone), 2)
    assert {step for trial in sample for step in trial.steps} == set(REWORDINGS)
    (tmp_path / "all.cu").write_text(joined([trial.program.text for trial in sample]))
    command = [nvcc.path, "-std=c++17", "-arch=sm_80", "-w", "-ptx", "all.cu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("powers-of-two", "*p = n / 32;"),  # rounds in the other direction if n is negative
        ("powers-of-two", "int i = threadIdx.x; i -= n; *p = i % 32;"),
        ("swap-operands", "if (n && *p) return;"),
        ("swap-operands", "*p = atomicExch(p, n) + atomicExch(p, n);"),
        ("loop-form", "for (;; n++) { if (*p) continue; }"),
        ("name-value", "while (n + *p) {}"),
        ("statements-to-helper", "if (n) return;"),
        ("guard-clause", "if (n) return; __syncthreads();"),
    ],
)
def test_what_would_change_the_meaning_is_left(name, body):
    assert results(name, f"__global__ void k(int *p, int n) {{ {body} }}") == set()


def test_a_moved_statement_still_changes_its_variable():
    texts = results("statements-to-helper", "__device__ int f(int n, int m) { n += m; return n; }")
    assert texts
    assert all("(int &n, int m) { n += m; }" in text for text in texts)


def test_a_miss_is_written_as_a_project(tmp_path, monkeypatch):
    unreported = Case("spin-wait", "none", True, "__global__ void k(int *p) { *p = 5; }\n")
    monkeypatch.setattr("tools.reword.__main__.load_cases", lambda: [unreported])
    options = ["--rewording", "constant-in-header", "--composed", "0", "--misses", str(tmp_path)]
    done = CliRunner().invoke(main, options)
    assert done.exit_code == 1
    assert re.search(r"reworded +0 of 1 ", done.output)
    folder = tmp_path / "spin-wait.missed.none.1"
    assert "5" in (folder / "part1.cuh").read_text()
    assert (folder / "main.cu").read_text().startswith('#include "part1.cuh"\n')
