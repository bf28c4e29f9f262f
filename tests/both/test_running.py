"""A port for both vendors computes what a plain one does."""

import re

import pytest
from support import FIXTURES, hipport, write_files

from hipport import api
from hipport.conformance.known import link_options
from hipport.execution.engines import engine_for
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions

PROGRAMS = sorted((FIXTURES / "conformance/programs").glob("*.cu"))
WIDTHS = ["cpu:gfx942", "cpu:gfx1100"]


def outcome_of(source, place, both):
    """Built as `doctor --test` builds it, so that the cache has the plain port from its test."""
    engine = engine_for(parse_place(place))
    built = engine.build(Program((source,), link_options(source), api.Settings(both=both)), Extras())
    return engine.run(built, RunOptions(capture=True))


def both_port_of(source, tmp_path):
    done = hipport("port", source, "--both", "--arch", "gfx942,gfx1100", "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    return tmp_path / source.name


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_a_conformance_program_prints_the_same_in_both_kinds_of_port(source, rocm, tmp_path):
    port = both_port_of(source, tmp_path)
    for place in WIDTHS:
        plain, both = outcome_of(source, place, both=False), outcome_of(port, place, both=True)
        assert plain.stdout
        assert (both.status, both.stdout) == (0, plain.stdout), both.stderr


def test_no_name_of_the_projects_is_captured(rocm, nvcc, tmp_path):
    source = FIXTURES / "both/own-names.cu"
    port = both_port_of(source, tmp_path)
    bare = source.read_text().replace(" WarpReduce<", " cub::WarpReduce<")
    assert port.read_text() == bare
    original, both = api.run(source, on="cpu:cuda"), api.run(port, on="cpu:gfx942")
    assert original.stdout == b"496 1520 2544 3568 8134 0 300 32 3 counts.cudaMalloc\n"
    assert (both.status, both.stdout) == (0, original.stdout)


def test_a_file_of_such_a_tree_is_verified_as_it_is(rocm, nvcc, tmp_path):
    port = both_port_of(FIXTURES / "conformance/programs/warp-size-block-sum.cu", tmp_path)
    assert hipport("verify", port, "--on", "cpu:gfx942").returncode == 0
    header = tmp_path / "hipport_compat/cuda/cuda_runtime_api.h"
    header.write_text(header.read_text().replace("warpSize = hipport::warp_size", "warpSize = 64"))
    assert hipport("verify", port, "--on", "cpu:gfx942").returncode == 1


def test_a_forced_header_from_outside_the_tree_is_reported(rocm, tmp_path):
    write_files(tmp_path, {"app/a.cu": "int main() {}\n", "lanes.h": "__device__ int lanes() { return warpSize; }\n"})
    done = hipport("build", "app/a.cu", "--both", "-o", "out", "--", "-include", tmp_path / "lanes.h", cwd=tmp_path)
    assert re.search(r"lanes.h:1:1: warning: .* \[outside-tree\]", done.stderr), done.stderr
