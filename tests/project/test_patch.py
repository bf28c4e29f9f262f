"""`port --diff`, judged by the programs that read it."""

import random
import subprocess
import time

import pytest
from support import hipport, write_files

from hipport.project.patch import file_diff

APPLIERS = [("git", "apply", "--whitespace=nowarn"), ("patch", "-p1", "--batch", "--fuzz=0", "--binary")]
NAMES = ["a b.cu", "Bob's/a.cu", 'a"b.cu', "é 𝛑.cu", "a\nb.cu", "a\tb.cu", "a\\b.cu", "$a #,;(b)/ c.cu", "\udcff.cu"]
SOURCE = "void f() { cudaDeviceSynchronize(); }\n"


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def changed_lines(old, new):
    lines = list(file_diff("a", "".join(old).encode(), "".join(new).encode()))[2:]
    return sum(line.startswith((b"+", b"-")) for line in lines)


@pytest.mark.parametrize("applier", APPLIERS, ids=lambda command: command[0])
def test_any_name_is_applied(tmp_path, applier):
    project = write_files(tmp_path / "project", dict.fromkeys(NAMES, SOURCE))
    patch = hipport("port", project, "--diff", stdin=b"").stdout
    subprocess.run(applier, input=patch, cwd=project, check=True)
    assert all("hipDeviceSynchronize" in (project / name).read_text() for name in NAMES)


def test_names_are_written_as_git_writes_them(tmp_path):
    write_files(tmp_path, {f"{side}/{name}": f"{side}\n" for side in "ab" for name in NAMES})
    command = ["git", "-c", "core.quotePath", "diff", "--no-index", "--no-prefix", "--no-color", "a", "b"]
    by_git = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.splitlines(keepends=True)
    assert {line for name in NAMES for line in file_diff(name, b"a\n", b"b\n")} <= set(by_git)


@pytest.mark.parametrize("applier", APPLIERS, ids=lambda command: command[0])
def test_any_change_is_applied(tmp_path, applier):
    generator = random.Random(0)
    lines = [b"\n", b"}\n", b"}\r\n", b"-- a\n", b"a\rb\n", *(b"%d\n" % number for number in range(20))]

    def versions():
        old = generator.choices(lines[: generator.randint(1, len(lines))], k=generator.randrange(60))
        new = list(old)
        for _ in range(generator.randrange(6)):
            at = generator.randint(0, len(new))
            new[at : at + generator.randrange(5)] = generator.choices(lines, k=generator.randrange(5))
        return [b"".join(side) + generator.choice([b"", b"", b"no end"]) for side in (old, [*new, b"\n"])]

    files = {f"{number}.txt": versions() for number in range(400)}
    write_files(tmp_path, {name: old for name, (old, _) in files.items()})
    patch = b"".join(line for name, (old, new) in files.items() for line in file_diff(name, old, new))
    subprocess.run(applier, input=patch + b"".join(file_diff("new", None, b"a\n")), cwd=tmp_path, check=True)
    expected = {name: new for name, (_, new) in files.items()} | {"new": b"a\n"}
    assert {str(name): data for name, data in contents(tmp_path).items()} == expected


def test_a_large_file_of_like_lines_gets_a_small_patch_at_once():
    old = ["{\n", "cudaFree(p);\n", "#endif\n", "}\n", "\n"] * 40_000
    new = [line.replace("cuda", "hip") for line in old]
    for at in (150_002, 70_001, 0):
        new[at:at] = ["#if A\n", "\n", "#endif\n", "#line 1\n"]
    started = time.process_time()
    assert changed_lines(old, new) <= 2 * 40_000 + 50
    assert time.process_time() - started < 5


def test_a_block_that_a_build_file_loses_does_not_disturb_the_rest():
    rules = [line for number in range(300) for line in (f"a{number}:\n", "\tnvcc\n", "\n")]
    assert changed_lines(rules, ["include a\n", "\n", *rules[:300], *rules[600:]]) == 302
