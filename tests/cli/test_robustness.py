"""No state of the streams or the workers gives a traceback, and nothing that hipport starts outlives it."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import write_files

HIPPORT = f"{shlex.quote(sys.executable)} -m hipport"
BLOCKED = "#include <cudnn.h>\ncudaEvent_t e;\n"


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("{} <&-", 2, "cannot read standard input"),
        ("{} check - <&-", 2, "cannot read standard input"),
        ("{} k.cu >&-", 2, "Bad file descriptor"),
        ("{} check >&-", 2, "Bad file descriptor"),
        ("{} explain warpSize > /dev/full", 2, "No space left"),
        ("{} port . --diff > /dev/full", 2, "No space left"),
        ("{} k.cu 2>&- | grep -c cudnn.h >&2", 0, "1"),
        ("{} k.cu 2> /dev/full", 2, ""),
        ("{} port . -o ../out <&- 2>&-", 0, ""),
        ("PYTHONIOENCODING=latin-1 {} port . -o ../\u4e2d >&2", 0, "Written to ../\\u4e2d"),
        ("mv k.cu \udcff.cu; PYTHONIOENCODING=utf-8 {} port . -o ../out >&2", 0, "blocked-library: \udcff.cu"),
        ("mkdir gone; cd gone; rmdir ../gone; {} check", 2, "the working folder"),
    ],
)
def test_a_state_of_the_streams(tmp_path, line, status, said):
    project = write_files(tmp_path / "project", {"k.cu": BLOCKED})
    done = subprocess.run(line.format(HIPPORT), shell=True, cwd=project, capture_output=True, errors="surrogateescape")
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (status, True, False), done.stderr


def children_of(process, count):
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while len(found := listing.read_text().split()) < count:
        assert process.poll() is None
        time.sleep(0.01)
    return list(map(int, found))


@pytest.fixture
def busy(tmp_path):
    """A check that has shared its work, and its workers. It is told of two cores, whatever the machine has."""
    write_files(tmp_path, {f"k{number}.cu": "void f() { cudaFree(0); }\n" * 100 for number in range(1000)})
    script = "import os; os.sched_getaffinity = lambda _: {0, 1}; import hipport.__main__"

    def hear_ctrl_c():  # A shell's background jobs do not.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True, "preexec_fn": hear_ctrl_c}
    with subprocess.Popen([sys.executable, "-c", script, "check"], cwd=tmp_path, **options) as process:
        yield process, children_of(process, 1)
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_parent(busy, number):
    process, _ = busy
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # Ctrl-C goes to all of them.
    assert process.communicate(timeout=60)[1] == ""  # The pipe closes when the last that holds it has ended.
    assert process.returncode in (128 + number, -number)


def test_a_killed_worker_is_an_error(busy):
    process, workers = busy
    os.kill(workers[0], signal.SIGKILL)
    assert process.communicate(timeout=60)[1].startswith("hipport: error: a worker process was killed")
    assert process.returncode == 2


def test_a_running_program_ends_with_hipport(tmp_path, rocm):
    program = '#include <cstdio>\n#include <unistd.h>\nint main() { puts("up"); fflush(stdout); pause(); }\n'
    command = [sys.executable, "-m", "hipport", "run", "wait.cu", "--on", "cpu:gfx942"]
    with subprocess.Popen(command, cwd=write_files(tmp_path, {"wait.cu": program}), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        process.terminate()
        assert process.communicate(timeout=60)[0] == b""
