"""The tool that derives mappings/, on two small headers that libclang really parses."""

import pytest

from hipport.toolchain.libclang import parse
from tools.derive_mappings.declarations import read_api
from tools.derive_mappings.deriving import derive_tables
from tools.derive_mappings.stubs.marking import Stubs
from tools.derive_mappings.stubs.paths import Outcome
from tools.derive_mappings.table import Row, read_rows, write_rows

CUDA = """
typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;
typedef struct CUstream_st* CUstream;
typedef enum { CUBLAS_OP_N } cublasOperation_t;
typedef int cufftHandle;
#define cublasSscal cublasSscal_v2
#define cuMemAlloc cuMemAlloc_v2
#define CUBLAS_API_H_
#define MAJOR_VERSION 0
int cublasSscal_v2(cublasOperation_t op, const float* x);
int cuMemAlloc_v2(unsigned long long* pointer);
int cuStreamQuery(CUstream stream);
int cudaMemset(const void* pointer);
int cudaMemcpy(int rows, int columns);
int cudaGraphCreate(int flags = 0);
int cudaOccupancyMaxActiveClusters();
int ncclCommSplit();
int cudaStreamGetId();
int cudaThreadExit();
int cudaFree(const void* pointer);
int cudaDeviceReset();
int cudaEventQuery();
int cuInit();
int cusolverRfBatchSolve();
"""
HIP = """
enum { HIP_SUCCESS };
typedef enum hipError_t { hipSuccess } hipError_t;
typedef struct ihipStream_t* hipStream_t;
typedef enum { HIPBLAS_OP_N = 111 } hipblasOperation_t;
typedef void* hipfftHandle;
int hipblasSscal(hipblasOperation_t op, const float* x);
int hipStreamQuery(hipStream_t stream);
int hipMemset(void* pointer);
int hipMemcpy(int columns, int rows);
int hipGraphCreate(int flags);
int hipMemAdvise(int device);
int hipDeviceReset();
int hipEventQuery();
int hipInit();
int hipsolverRfBatchSolve();
"""
ONLY_6 = "int hipThreadExit(); int hipFree(const void* pointer);"
ONLY_7 = "int hipStreamGetId(); int hipFree(void* pointer);"
IN_BOTH = {"hipEventQuery": Outcome.IDLE, "hipInit": Outcome.IDLE, "hipsolverRfBatchSolve": Outcome.FAILS}
STUBS = Stubs({6: {**IN_BOTH, "hipDeviceReset": Outcome.FAILS}, 7: IN_BOTH})
CURATED = Row("cuMemAlloc", "hipport::memAlloc", "function", "note", "driver.h", "curated", "is kept")


def api(text, folder):
    path = folder / "api.h"
    return read_api(parse(path, ["-x", "c++"], texts={str(path): text}, macros=True), [folder])


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mappings")
    write_rows(folder / "driver.tsv", [CURATED, Row("cuStale", "hipStale", "function", "ok")])
    generations = {
        12: api(CUDA + "int cudaMemAdvise(int device);", folder),
        13: api(CUDA + "int cudaMemAdvise(int device, int flags);", folder),
    }
    derive_tables(folder, generations, {6: api(HIP + ONLY_6, folder), 7: api(HIP + ONLY_7, folder)}, STUBS)
    return {row.cuda: row for path in folder.glob("*.tsv") for row in read_rows(path)}


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("cublasSscal", "hipblasSscal"),
        ("cublasSscal_v2", "hipblasSscal"),
        ("cuStreamQuery", "hipStreamQuery"),
        ("cuInit", "hipInit"),
        ("CUstream", "hipStream_t"),
        ("CUstream_st", "ihipStream_t"),
        ("CUresult", "hipError_t"),
        ("CUDA_SUCCESS", "hipSuccess"),
    ],
)
def test_a_name_becomes_the_hip_name_of_the_same_thing(rows, cuda, hip):
    assert (rows[cuda].hip, rows[cuda].status) == (hip, "ok")


@pytest.mark.parametrize(
    ("cuda", "status", "words"),
    [
        ("cudaMemset", "warning", "takes void const* as argument 1"),
        ("cudaMemcpy", "warning", "another order"),
        ("cudaGraphCreate", "warning", "default for argument 1"),
        ("cudaMemAdvise", "warning", "in CUDA 13 takes 2 arguments"),
        ("ncclCommSplit", "warning", "keeps its name"),
        ("cudaStreamGetId", "warning", "needs ROCm 7.2 and does not compile with 6.4"),
        ("cudaThreadExit", "warning", "needs ROCm 6.4 and does not compile with 7.2"),
        ("cudaFree", "warning", "on ROCm 7 takes void const*"),
        ("cudaDeviceReset", "warning", "on ROCm 6.4 is always refused"),
        ("cudaEventQuery", "warning", "succeeds and does nothing"),
        ("cusolverRfBatchSolve", "blocked", "refactor and solve each matrix"),
        ("cublasOperation_t", "ok", "other values"),
        ("cufftHandle", "ok", "a pointer in HIP"),
        ("cudaOccupancyMaxActiveClusters", "blocked", "thread block clusters"),
    ],
)
def test_a_difference_is_named(rows, cuda, status, words):
    assert rows[cuda].status == status
    assert words in rows[cuda].note


def test_a_curated_row_stays_and_serves_its_versioned_name(rows):
    assert rows["cuMemAlloc"] == CURATED
    assert rows["cuMemAlloc_v2"] == CURATED._replace(cuda="cuMemAlloc_v2", origin="derived")


def test_generic_words_guards_and_names_that_are_gone_get_no_row(rows):
    assert not {"MAJOR_VERSION", "CUBLAS_API_H_", "cuStale"} & rows.keys()


def test_a_row_names_its_releases_unless_all_have_the_target(rows):
    assert {row.cuda: row.releases for row in rows.values() if row.releases} == {
        "cudaStreamGetId": "7",
        "cudaThreadExit": "6",
    }
