"""What every row of mappings/ has to keep to, and the checks against outside sources."""

import re
from collections import Counter

import pytest

from hipport.compat.headers import FOLDER, INCLUDE_DIR, is_helper
from hipport.database.rows import Database, mappings_dir
from tools.derive_mappings.coverage import PAGE, current_page
from tools.derive_mappings.crosscheck import ported_only_by_hipify
from tools.derive_mappings.deriving import owner
from tools.derive_mappings.headers import read_cuda, read_hip
from tools.derive_mappings.stubs.marking import reviews

KINDS = {"function", "type", "constant", "macro", "variable", "namespace", "member", "header", "family"}


@pytest.fixture(scope="module")
def rows():
    return list(Database())


@pytest.fixture(scope="module")
def hip(rocm):
    return read_hip(rocm.include)


@pytest.fixture(scope="module")
def cuda(nvcc):
    return read_cuda(nvcc.include)


def test_each_line_has_seven_columns_and_perhaps_its_releases():
    lines = [line for path in mappings_dir().glob("*.tsv") for line in path.read_text().splitlines()]
    assert [line for line in lines if not re.fullmatch(r"([^\t]*\t){6}[^\t]*(\t([\d,]+|releases))?", line)] == []


def test_a_name_has_one_row(rows):
    assert [name for name, count in Counter(row.cuda for row in rows).items() if count > 1] == []


@pytest.mark.parametrize(
    "holds",
    [
        pytest.param(lambda row: row.kind in KINDS and row.origin in ("derived", "curated"), id="known words"),
        pytest.param(lambda row: row.status in ("ok", "note", "warning", "blocked"), id="known status"),
        pytest.param(lambda row: row.status == "ok" or row.note, id="a finding has a text"),
        pytest.param(lambda row: not (row.is_blocked and row.hip), id="blocked has no target"),
        pytest.param(
            lambda row: not row.releases or (row.status == "warning" and row.note.startswith("needs ROCm ")),
            id="says which release it needs",
        ),
        pytest.param(
            lambda row: all((INCLUDE_DIR / FOLDER / need).is_file() for need in filter(is_helper, row.needs)),
            id="needs exist",
        ),
    ],
)
def test_every_row(holds, rows):
    assert [row.cuda for row in rows if not holds(row)] == []


def test_every_public_name_of_the_installed_toolkit_has_a_row(cuda):
    database = Database()
    public = [name for name, declaration in cuda.items() if owner(declaration)]
    assert len(public) > 2000
    assert [name for name in public if not database.name(name.encode())] == []


@pytest.mark.parametrize("enumeration", ["cudaError_t", "CUresult"])
def test_different_errors_stay_different_so_that_a_switch_compiles(enumeration, cuda, hip):
    database = Database()
    targets = {cuda[name].value: database.name(name.encode()).hip for name in cuda[enumeration].members}
    assert all(target in hip["hipError_t"].members or "::error" in target for target in targets.values())
    values = [hip[target].value if target in hip else target for target in targets.values()]
    assert len(set(values)) == len(values)


@pytest.mark.parametrize(
    "name", ["check", "min", "npp", "cutlass", "cudaCheck", "cudaOccupancy", "CUDNN_CHECK", "cuFile"]
)
def test_a_name_that_could_be_the_users_own_is_not_blocked(name):
    row = Database().name(name.encode())
    assert row is None or not row.is_blocked


def test_each_name_that_only_hipify_ports_is_blocked_on_purpose(rows, rocm, hip):
    only_theirs = ported_only_by_hipify(rocm.tool("hipify-perl"), rows, hip)
    assert "cudaDevAttrMaxSurface2DHeight" in only_theirs
    reviewed = {review.note for review in reviews()}
    unexplained = (row for row in rows if row.origin != "curated" and row.note not in reviewed)
    assert [row.cuda for row in unexplained if row.cuda in only_theirs] == []


def test_the_coverage_table_is_current():
    assert PAGE.read_text() == current_page(), "run: python -m tools.derive_mappings --coverage-only"
