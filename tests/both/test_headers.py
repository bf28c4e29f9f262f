"""The headers that bear CUDA's names, with every name of the tables in them, against the real compilers."""

import subprocess

import pytest
from support import write_files

from hipport.compat.headers import CUDA_FOLDER, FOLDER, helper_text
from hipport.database.rows import load_database
from hipport.porter.both.forms import Form, Site, Uses, forms_of
from hipport.porter.both.headers import headers_for
from hipport.porter.both.homes import home_of
from hipport.settings import Settings

DATABASE = load_database()
ROWS = [row for row in DATABASE if not row.is_blocked and row.kind not in ("header", "family") and not row.releases]
HOMES = sorted({home_of(row) for row in ROWS if row.hip != row.cuda})
FOR_HIPCC = ("cub/", "thrust/", "curand_kernel")
FOR_C = (
    "cuda.h",
    "cuda_runtime_api.h",
    "cuComplex.h",
    "cublas_v2.h",
    "cusparse.h",
    "cufft.h",
    "curand.h",
    "nvToolsExt.h",
)


def tree_for(rows, folder):
    sites = frozenset(Site(row.cuda, Form.EITHER) for row in rows if row.hip != row.cuda)
    needs = frozenset((home_of(row), need) for row in rows for need in row.needs)
    uses = Uses(sites, needs=needs, headers=frozenset(HOMES))
    files, helpers = headers_for(uses, forms_of(uses, DATABASE), DATABASE, Settings())
    return write_files(folder, files | {f"{FOLDER}/{name}": helper_text(name) for name in helpers})


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return tree_for(ROWS, tmp_path_factory.mktemp("all"))


@pytest.fixture(scope="module")
def bare_tree(tmp_path_factory):
    """A helper of one name may include a header that another name lacks."""
    return tree_for([row for row in ROWS if not row.needs], tmp_path_factory.mktemp("bare"))


def read_by(compiler, header, tree, rocm):
    options = ["-fsyntax-only", "-D__HIP_PLATFORM_AMD__", f"-I{tree / CUDA_FOLDER}", "-isystem", rocm.include]
    strict = ["-Werror", "-Wno-deprecated-declarations", "-include", tree / CUDA_FOLDER / header, "/dev/null"]
    done = subprocess.run([*compiler, *options, *strict], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:6000]


@pytest.mark.parametrize("header", [header for header in HOMES if not header.startswith(FOR_HIPCC)])
def test_a_header_alone_declares_its_names(header, tree, bare_tree, rocm):
    for folder in (tree, bare_tree):
        read_by(["g++", "-std=c++17", "-xc++"], header, folder, rocm)


@pytest.mark.parametrize("header", FOR_C)
def test_c_reads_the_headers_of_c_libraries(header, tree, rocm):
    read_by(["gcc", "-xc"], header, tree, rocm)


def test_hipcc_reads_them_all_together(tree, rocm):
    write_files(tree / CUDA_FOLDER, {"all.h": "".join(f"#include <{name}>\n" for name in ["cuda_runtime.h", *HOMES])})
    compiler = [rocm.hipcc, "--offload-arch=gfx942", "--cuda-device-only", "-Wno-unused-command-line-argument"]
    read_by([*compiler, "-ferror-limit=0", "-std=c++17", "-xhip"], "all.h", tree, rocm)
