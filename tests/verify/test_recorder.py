"""The recorder against the real runtimes' headers and libraries, and on the paths that it takes on a GPU."""

import re
import subprocess

import pytest
from support import FIXTURES

from hipport.execution.building import compilers_for
from hipport.execution.compilers import RUNTIME_DIR
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions
from hipport.toolchain.commands import symbols_of
from hipport.verify import sides
from hipport.verify.names import Names
from hipport.verify.options import Options
from hipport.verify.recording import RECORDER, Orders
from hipport.verify.wrapping import recorder_for, unseen_calls

STREAMS = Program((FIXTURES / "verify/streams.cu",), ("--default-stream", "per-thread"))
EMULATED = ["cpu:cuda", "cpu:gfx942"]
PER_THREAD = r"_(spt|ptsz|ptds)$"
# Copies that cannot end on the host, memory that kernels cannot point to, and work that is the host's or a graph's.
HARMLESS = r"To(Symbol|Array)|HtoD|HtoA|[AD]to[AD]|Peer|Array$|HostFunc|Graph\w+Node|Allocation|AddressFree"

pytestmark = pytest.mark.usefixtures("rocm", "nvcc")


def wrapped(where):
    return {option.removeprefix("-Wl,--wrap=") for option in recorder_for(parse_place(where)).link_options}


@pytest.fixture(params=["nvidia", "amd"])
def gpu(request, monkeypatch):
    monkeypatch.setattr("hipport.execution.gpu.has_gpu", lambda _: True)
    monkeypatch.setattr("hipport.toolchain.gpus.installed_targets", lambda: ("gfx942",))
    return request.param


@pytest.fixture
def offered(gpu, rocm, nvcc):
    root, name = (nvcc.root, "cudart") if gpu == "nvidia" else (rocm.root, "amdhip64")
    library = next(root.glob(f"lib*/**/lib{name}.so*"))
    return {symbol.partition("@")[0] for symbol in symbols_of([library], dynamic=True).defined}


def test_each_wrapped_call_is_wrapped_in_its_per_thread_form(gpu, offered):
    names = wrapped(gpu)
    forms = {name for name in offered if re.search(PER_THREAD, name) and re.sub(PER_THREAD, "", name) in names}
    assert len(forms) > 10
    assert forms - names == set()


def test_each_launch_copy_and_allocation_is_wrapped_or_leaves_a_gap(gpu, offered):
    telling = {name for name in offered if re.search(r"Launch|Memcpy|[Mm]alloc|Alloc|Free|BeginCapture", name)}
    rest = (name for name in telling - wrapped(gpu) if not re.search(HARMLESS, name))
    assert [name for name in rest if not unseen_calls([name])] == []


def test_the_wrappers_take_what_the_headers_declare(gpu, rocm, tmp_path):
    """The linker checks no types. Declaring a C function anew with others is an error."""
    macro = '#define WRAP(name, ...) extern "C" Error GPU(name)(__VA_ARGS__);\n'
    text = "".join(path.read_text() for path in sorted(RECORDER.iterdir()) if path.name != "vendor.h")
    heads = re.findall(r"^WRAP\((?:A?SYNC\((\w+)\)|(\w+))([^{]*)\{", text, re.MULTILINE)
    known = wrapped(gpu)
    foreign = "hip" if gpu == "nvidia" else "cuda"
    lines = [
        f"WRAP({first or second}{rest}"
        for first, second, rest in heads
        if {f"cuda{first or second}", f"hip{first or second}"} & known and foreign not in rest
        if not ("LaunchConfig_t" in rest and gpu == "amd" and rocm.release < 7)
    ]
    assert len(lines) > 35
    start = f'#include "{RECORDER}/answers.h"\nusing namespace hipport::recorder;\n#undef WRAP\n'
    (tmp_path / "heads.cpp").write_text(start + macro + "\n".join(lines))
    options = compilers_for(parse_place(gpu), STREAMS, Extras()).host_compiler[1:]
    command = [rocm.llvm_tool("clang++"), *options, "-std=c++17", "-w", f"-I{RUNTIME_DIR}", "-fsyntax-only"]
    done = subprocess.run([*command, tmp_path / "heads.cpp"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_recorder_links_against_the_real_runtime(gpu):
    side = sides.ProgramSide(STREAMS, parse_place(gpu), Names())
    assert side.kernels["_Z5startPii"].parameter_sizes == (8, 4)
    if gpu == "amd":
        assert "total" in side.types.exported
        assert "_ZL10unexported" in side.types.variables.keys() - side.types.exported.keys()


@pytest.mark.parametrize("name", ["cuLaunchKernel", "cuMemcpyDtoH_v2", "cuMemAlloc_v2", "hipModuleLaunchKernel"])
def test_a_call_that_gets_past_the_wrappers_is_named(name):
    (gap,) = unseen_calls([f"{name}@hip_4.2", "cuMemcpyHtoD_v2", "cudaMemcpy"])
    assert f" {name} " in gap


def record(side):
    run = side.run(Options(RunOptions(capture=True)), Orders(is_compared=True))
    assert (run.outcome.status, run.outcome.stdout) == (0, b"1126\n"), run.outcome.stderr
    trace = run.processes[0].trace
    assert [each.data.size for each in trace.readbacks if each.span] == [16, 16, 8, 8, 12, 12, 4, 4, 16]
    assert trace.launches[1].geometry[2:] == (16, True)
    return trace, [side.names[launch.kernel].bare for launch in trace.launches]


@pytest.mark.parametrize("where", EMULATED)
def test_per_thread_streams_are_recorded(where):
    trace, kernels = record(sides.ProgramSide(STREAMS, parse_place(where), Names()))
    assert kernels == ["start", "together", "beside", "captured", "captured", "last"]
    assert [each.name for each in trace.readbacks if not each.span].count("total") == 1


@pytest.mark.parametrize("where", EMULATED)
def test_a_recorder_that_takes_the_engine_for_a_gpu_keeps_out_of_captures(where, monkeypatch):
    extras = recorder_for(parse_place(where))._replace(sources=(FIXTURES / "verify/as_on_a_gpu.cpp",))
    monkeypatch.setattr(sides, "recorder_for", lambda _: extras)
    trace, kernels = record(sides.ProgramSide(STREAMS, parse_place(where), Names()))
    assert kernels == ["start", "together", "last"]
    assert sum(each.launches for each in trace.skipped if each.reason == "graph") == 3


def test_asking_hip_for_an_unexported_variable_aborts():
    side = sides.ProgramSide(STREAMS, parse_place("cpu:gfx942"), Names())
    side.types = side.types._replace(exported={"_ZL10unexported": 1})
    outcome = side.run(Options(RunOptions(capture=True)), Orders()).outcome
    assert outcome.status == 134
    assert b"Cannot create GlobalVar Obj for symbol: _ZL10unexported" in outcome.stderr
