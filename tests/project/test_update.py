"""After any changes upstream, edits by the user and interruptions, an update of a copy equals a fresh port plus the
user's edits, or refuses by name and writes nothing. HIPPORT_FUZZ_ROUNDS makes a longer run.
"""

import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from hipport import api

NAMES = st.sampled_from(["a.cu", "b.h", "d", "d/a.cu", "d/e", "d/e/f.txt"])
THINGS = st.sampled_from(
    [
        None,
        ("folder",),
        *(("link", target) for target in ("d", "a.cu", "gone")),
        *(("file", text) for text in ("cudaStream_t s;\n", "__device__ int w() { return warpSize; }\n", "int i;\n")),
    ]
)
MODES = st.sampled_from([0o644, 0o755, 0o640])
ROUNDS = int(os.environ.get("HIPPORT_FUZZ_ROUNDS", "40"))


def state(root):
    """{name: (content, mode)} of all below a folder."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *files) if name != ".hipport-manifest.json"):
            content = path.readlink() if path.is_symlink() else "folder" if path.is_dir() else path.read_bytes()
            found[path.relative_to(root).as_posix()] = content, path.lstat().st_mode & 0o777
    return found


def contents(root):
    return {name: content for name, (content, _) in state(root).items()}


def lineage(name):
    return [name, *map(str, Path(name).parents[:-1])]


def put(root, name, thing):
    """Make a name hold something, whatever is there or above it."""
    path = root / name
    for parent in (root / above for above in reversed(Path(name).parents)):
        if parent.is_symlink() or parent.is_file():
            parent.unlink()
        parent.mkdir(exist_ok=True)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    match thing:
        case ("folder",):
            path.mkdir()
        case ("link", target):
            path.symlink_to(target)
        case ("file", text):
            path.write_text(text)


class Killed(BaseException):
    pass


@contextmanager
def killed_after(steps):
    """From some step on nothing reaches the disk, so there is no clearing up either."""
    left = [steps]

    def failing(real):
        def step(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return real(*arguments, **options)

        return step

    with ExitStack() as stack, suppress(Killed):
        for name in ("replace", "unlink", "rmdir", "chmod"):
            stack.enter_context(mock.patch.object(os, name, failing(getattr(os, name))))
        yield


class Copy(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.project, self.copy = self.scratch / "project", self.scratch / "copy"
        put(self.project, "d/a.cu", ("file", "cudaEvent_t e;\n"))
        self.edits = {}
        self.count = 0

    @rule(name=NAMES, thing=THINGS)
    def upstream_changes(self, name, thing):
        put(self.project, name, thing)

    @rule(name=NAMES, mode=MODES)
    def upstream_changes_a_mode(self, name, mode):
        if isinstance(contents(self.project).get(name), bytes):
            (self.project / name).chmod(mode)

    @rule(name=NAMES | st.sampled_from(["mine", "d/mine"]))
    def the_user_writes(self, name):
        now = contents(self.copy)
        has_folder = self.copy.exists() and all(now.get(above) == "folder" for above in lineage(name)[1:])
        if has_folder and isinstance(now.get(name, b""), bytes):
            self.count += 1
            self.edits[name] = b"fix %d" % self.count
            (self.copy / name).write_bytes(self.edits[name])

    @rule(name=NAMES)
    def the_user_deletes(self, name):
        if name in state(self.copy):
            put(self.copy, name, None)
            self.edits = {edited: text for edited, text in self.edits.items() if name not in lineage(edited)}

    @rule(steps=st.integers(0, 40))
    def an_update_is_killed(self, steps):
        port = api.port(self.project)
        with suppress(api.HipportError), killed_after(steps):
            api.write_copy(port, self.copy)
        assert self.edits.items() <= contents(self.copy).items()

    @rule()
    def an_update_runs(self):
        before = state(self.copy)
        try:
            api.port(self.project, self.copy)
        except api.HipportError as error:
            assert any(str(self.copy / name) in str(error) for edited in self.edits for name in lineage(edited)), error
            assert all(name.endswith(".hipport-tmp") for name, _ in before.items() ^ state(self.copy).items())
            return
        fresh = self.scratch / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        api.port(self.project, fresh)
        expected, actual = state(fresh), state(self.copy)
        for name, text in self.edits.items():
            assert actual[name][0] == text
            expected = {**{above: actual[above] for above in lineage(name)}, **expected, name: actual[name]}
        assert actual == expected

    def teardown(self):
        try:
            self.an_update_runs()
        finally:
            shutil.rmtree(self.scratch)


TestCopy = Copy.TestCase
TestCopy.settings = settings(max_examples=ROUNDS, stateful_step_count=25, deadline=None, derandomize=True)
