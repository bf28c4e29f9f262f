import pytest
from support import git, hipport, write_files

SOURCE = "void release(void *p) { cudaFree(p); }\n" + "\n" * 5 + "int tile = 16;\n" + "\n" * 5 + "int limit = 1;\n"


class Repository:
    def __init__(self, root):
        self.root = root

    def git(self, *args):
        return git(self.root, *args)

    def commit(self, branch, old, new):
        self.git("switch", "-q", branch)
        source = self.root / "a.cu"
        source.write_text(source.read_text().replace(old, new))
        self.git("commit", "-qam", f"Change {old}")
        self.git("switch", "-q", "main")

    def port(self, branch="hip"):
        return hipport("port", self.root, "--branch", branch)


@pytest.fixture
def repository(tmp_path):
    tmp_path /= "repository"
    write_files(tmp_path, {"a.cu": SOURCE, "tool.cu": "int lanes = warpSize;\n", ".gitignore": "*.tmp.cu\n"})
    (tmp_path / "tool.cu").chmod(0o755)
    (tmp_path / "link.cu").symlink_to("a.cu")
    made = Repository(tmp_path)
    made.git("init", "-qb", "main")
    made.git("add", ".")
    made.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    (tmp_path / "module").mkdir()
    made.git("commit", "-qm", "Start")
    return made


def test_the_port_is_committed_and_nothing_else_is_touched(repository):
    write_files(repository.root, {"scratch.tmp.cu": SOURCE, "a.cu": SOURCE + "// not committed\n"})
    status = repository.git("status", "--porcelain", "--branch")
    done = repository.port()
    assert done.returncode == 0, done.stderr
    assert "uncommitted changes" in done.stdout
    assert "module:1:1: warning" in done.stderr
    assert repository.git("status", "--porcelain", "--branch") == status
    assert repository.git("show", "hip:a.cu").endswith(SOURCE.replace("cudaFree", "hipFree"))
    modes = {line.split("\t")[1]: line[:6] for line in repository.git("ls-tree", "-r", "hip").splitlines()}
    assert (modes["tool.cu"], modes["link.cu"], modes["module"]) == ("100755", "120000", "160000")
    assert "hipport_compat/base.h" in modes
    assert "scratch.tmp.cu" not in modes
    assert "up to date" in repository.port().stdout


def test_a_hand_edit_is_carried_forward_each_time_upstream_moves(repository):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    for old, new in [("limit = 1", "limit = cudaSuccess"), ("cudaFree", "cudaFreeHost")]:
        repository.commit("main", old, new)
        assert repository.port().returncode == 0
    text = repository.git("show", "hip:a.cu")
    assert "tile = 8" in text
    assert "limit = hipSuccess" in text
    assert "cudaFreeHost" not in text
    assert "hipFree(p)" not in text


def test_a_conflict_is_shown_and_left_to_git_merge(repository):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    repository.commit("main", "tile = 16", "tile = 32")
    tip = repository.git("rev-parse", "hip")
    done = repository.port()
    assert done.returncode == 1
    assert "CONFLICT (content): Merge conflict in a.cu" in done.stdout
    assert repository.git("rev-parse", "hip") == tip

    repository.git("switch", "-q", "hip")
    repository.git("merge", "-X", "ours", "--no-edit", "hip-incoming")
    repository.commit("main", "limit = 1", "limit = 2")
    assert repository.port().returncode == 0
    assert {"int tile = 8;", "int limit = 2;"} <= set(repository.git("show", "hip:a.cu").splitlines())


@pytest.mark.parametrize(
    ("branch", "message"), [("main", "is checked out"), ("mine", "holds no port"), ("a..b", "cannot be")]
)
def test_a_branch_that_is_not_hipports_to_move_is_refused(repository, branch, message):
    repository.git("branch", "mine")
    before = repository.git("show-ref")
    done = repository.port(branch)
    assert (done.returncode, repository.git("show-ref")) == (2, before)
    assert message in done.stderr


def test_a_folder_of_the_repository_is_ported_alone(repository):
    write_files(repository.root, {"gpu/b.cu": "int lanes = warpSize;\n"})
    repository.git("add", "gpu")
    repository.git("commit", "-qm", "Add a folder")
    assert hipport("port", repository.root / "gpu", "--branch", "hip").returncode == 0
    changed = repository.git("diff", "--name-only", "main", "hip").splitlines()
    assert "gpu/b.cu" in changed
    assert all(name.startswith("gpu/") for name in changed)

    git(write_files(repository.root, {"more/c.cu": SOURCE}), "add", "more")
    repository.git("commit", "-qm", "Add another")
    assert "holds the port of gpu/b.cu" in hipport("port", repository.root / "more", "--branch", "hip").stderr


def amend(repository):
    repository.git("commit", "-qa", "--amend", "--no-edit")


def squash(repository):
    repository.git("commit", "-qam", "Use smaller tiles")
    message = repository.git("log", "-2", "--reverse", "--format=%B")
    repository.git("reset", "--soft", "HEAD~")
    repository.git("commit", "-q", "--amend", "-m", message)


def amend_and_rebase(repository):
    amend(repository)
    repository.git("switch", "-q", "main")
    repository.git("commit", "--allow-empty", "-m", "Move on")
    repository.git("rebase", "-q", "main", "hip")


@pytest.mark.parametrize("rewrite", [amend, squash, amend_and_rebase])
@pytest.mark.parametrize("cloned", [False, True])
def test_a_fix_put_into_the_ports_own_commit_is_kept(repository, rewrite, cloned, tmp_path):
    repository.port()
    repository.git("switch", "-q", "hip")
    (repository.root / "a.cu").write_text(repository.git("show", "hip:a.cu").replace("tile = 16", "tile = 8"))
    rewrite(repository)
    repository.git("switch", "-q", "main")
    if cloned:  # A clone has neither a local branch nor the tree that hipport made.
        repository.git("clone", "-q", repository.root.as_uri(), tmp_path / "clone")
        repository = Repository(tmp_path / "clone")

    repository.commit("main", "limit = 1", "limit = cudaSuccess")
    said = repository.port().stdout
    assert "Kept as your changes: a.cu\n" in said
    assert ("Continued from origin/hip" in said) == cloned
    repository.commit("main", "cudaFree", "cudaFreeHost")
    assert "Kept as" not in repository.port().stdout
    repository.port("fresh")
    assert repository.git("diff", "--numstat", "--summary", "fresh", "hip") == "1\t1\ta.cu\n"
    assert "tile = 8" in repository.git("show", "hip:a.cu")


def test_the_branch_follows_modes_links_and_deletions(repository):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    (repository.root / "link.cu").unlink()
    (repository.root / "tool.cu").unlink()
    (repository.root / "a.cu").chmod(0o755)
    git(write_files(repository.root, {"link.cu/inner.cu": SOURCE}), "add", "-A")
    repository.git("commit", "-qm", "Rearrange")
    repository.port()
    repository.port("fresh")
    assert repository.git("diff", "--numstat", "--summary", "fresh", "hip") == "1\t1\ta.cu\n"


def test_a_remote_branch_that_has_gone_its_own_way_is_named(repository, tmp_path):
    repository.port()
    repository.git("clone", "-q", repository.root, tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    clone.commit("hip", "limit = 1", "limit = 2")
    repository.commit("hip", "tile = 16", "tile = 8")
    clone.git("fetch", "-q")
    assert "origin/hip has commits that hip lacks" in clone.port().stdout


@pytest.mark.parametrize(
    ("name", "command"),
    [("Makefile", "status"), ("data.txt", "add ."), (".gitignore", "status"), ("tool.cu", "rm -qf tool.cu")],
)
def test_every_kind_of_uncommitted_change_is_named(repository, name, command):
    git(write_files(repository.root, {name: "new"}), *command.split())
    assert f"are not in it ({name})" in repository.port().stdout


def test_a_port_made_from_the_branch_itself_does_not_swallow_its_fixes(repository):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    repository.git("switch", "-q", "--detach", "hip")
    assert repository.port().returncode == 0
    repository.commit("main", "limit = 1", "limit = cudaSuccess")
    for _ in range(2):
        assert repository.port().returncode == 0
        assert {"int tile = 8;", "int limit = hipSuccess;"} <= set(repository.git("show", "hip:a.cu").splitlines())


def test_what_a_rebase_brings_from_upstream_is_ported(repository):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    repository.commit("main", "limit = 1", "limit = cudaSuccess")
    repository.git("rebase", "-q", "main", "hip")
    repository.git("switch", "-q", "main")
    done = repository.port()
    assert (done.returncode, "Kept as" in done.stdout) == (0, False)
    repository.port("fresh")
    assert repository.git("diff", "--numstat", "--summary", "fresh", "hip") == "1\t1\ta.cu\n"


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_branch_that_is_being_rebased_is_not_moved(repository, elsewhere, tmp_path):
    repository.port()
    repository.commit("hip", "tile = 16", "tile = 8")
    if elsewhere:
        repository.git("worktree", "add", tmp_path / "other", "hip")
    folder = tmp_path / "other" if elsewhere else repository.root
    git(folder, "-c", "sequence.editor=echo break >>", "rebase", "-i", "hip~", "hip")
    assert "is being rebased" in repository.port().stderr
    git(folder, "rebase", "--continue")
