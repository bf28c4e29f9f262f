"""The stand-ins for BLAS, solvers, sparse matrices and FFTs, against NumPy's results for the same inputs."""

import re
import subprocess

import numpy as np
import pytest
from numpy.linalg import inv, solve
from support import FIXTURES, hipport

from hipport.execution.building import compilers_for
from hipport.execution.compilers import RUNTIME_DIR
from hipport.execution.libraries import FOLDER, StandIns, stand_ins_for
from hipport.execution.libraries.table import entry_points
from hipport.execution.places import Place
from hipport.execution.program import Extras, Program

SOURCES = sorted((FIXTURES / "libraries").glob("*.cpp"))
PLACES = ["cpu:cuda", "cpu:gfx1100"]
ALPHA, BETA = 2 + 1j, 3j


def z(shape, seed=0, order=0):
    """As `numbers` in device_array.h, filled by columns."""
    i = np.arange(np.prod(shape))
    diagonal = 20 * (i % order**2 % (order + 1) == 0) if order else 0
    return ((i * i + 3 * seed) % 11 - 5 + diagonal + 1j * ((5 * i + seed) % 7 - 3)).reshape(shape, order="F")


def r(shape, seed=0, order=0):
    return z(shape, seed, order).real


def hermitian(a):
    return np.tril(a, -1) + np.tril(a, -1).conj().T + np.diag(a.diagonal().real)


def in_lower(new, old):
    return np.tril(new) + np.triu(old, 1)


def each(function, *batches):
    return np.stack([function(*(batch[..., i] for batch in batches)) for i in range(2)], axis=-1)


def blas():
    band, square = r((2, 3)), r((3, 3), 9)
    return {
        "axpy": r(5, 9) + 2 * np.array([r(3)[2], 0, r(3)[1], 0, r(3)[0]]),
        "axpy_64": ALPHA * z(3) + z(3, 9),
        "scal": 2 * z(3, 9),
        "swap": r(5)[::2],
        "rot": 2 * r(3, 9) - 3 * r(3),
        "rotm": 2 * r(3) + 4 * r(3, 9),
        "rotg": [5, 0.6, 0.8],
        "dot": r(4) @ r(4, 1)[::-1],
        "dotc": z(4).conj() @ z(4, 1),
        "dotu": z(4) @ z(4, 1),
        "nrm2": np.linalg.norm(z(4)),
        "asum": abs(z(4).real).sum() + abs(z(4).imag).sum(),
        "backwards": 0,
        "amax": 2,
        "amin_64": 3,
        "halves": [18, 324],
        "on_device": r(4) @ r(4, 1),
        "from_device": 5 * r(3, 9),
        "gemv": ALPHA * z((2, 3)).conj().T @ z(2, 1) + BETA * z(3, 9),
        "gemv_strided": each(lambda a, y: 2 * a @ r(3, 1) + 3 * y, r((2, 3, 2)), r((2, 2), 9)),
        "gbmv": 2 * (np.diag(band[0]) + np.diag(band[1, :2], -1)) @ r(3, 1) + 3 * r(3, 9),
        "hemv": ALPHA * hermitian(z((3, 3))) @ z(3, 1) + BETA * z(3, 9),
        "spmv": [6, 10] + 3 * r(2, 9),
        "trsv": solve(np.triu(r((3, 3), 0, 3)).T, r(3, 9)),
        "gerc": ALPHA * np.outer(z(2), z(3, 1).conj()) + z((2, 3), 9),
        "syr2": square + 2 * np.tril(np.outer(r(3), r(3, 1)) + np.outer(r(3, 1), r(3))),
        "symm": 2 * r((2, 3), 1) @ hermitian(r((3, 3))) + 3 * r((2, 3), 9),
        "syrk": in_lower(ALPHA * z((2, 3)).T @ z((2, 3)) + BETA * z((3, 3), 9), z((3, 3), 9)),
        "syrkx": in_lower(2 * r((3, 2)) @ r((3, 2)).T + 3 * square, square),
        "trmm": 2 * (np.tril(r((3, 3)), -1) + np.eye(3)) @ r((3, 2), 1),
        "geam": ALPHA * z((3, 2)).conj().T + BETA * z((2, 3), 1),
        "dgmm": r((2, 3)) * r(3, 1),
        "trsm_batched": each(lambda a, b: solve(np.tril(a), 2 * b), r((3, 3, 2), 0, 3), r((3, 2), 9)),
        "refused": 1,
        "getrs": each(solve, r((3, 3, 2), 2), r((3, 2), 9)),
        "getrs_in_order": each(solve, r((3, 3, 2), 2, 3), r((3, 2), 9)),
        "getri": each(inv, r((3, 3, 2), 2)),
        "info": [0, 0],
        "graph": [9, 18],
    }


def solver():
    q = np.linalg.qr(r((3, 2)), mode="complete").Q
    return {
        "lu": solve(z((3, 3)).conj().T, z((3, 2), 1)),
        "singular_factors": [2, 0.5, 4, 0],
        "pivots": [2, 2],
        "singular": 2,
        "cholesky": solve(hermitian(r((3, 3), 0, 3)), r(3, 1)),
        "indefinite": 2,
        "q": q[:, :2],
        "q_applied": q.T @ r(3, 1),
        "eigenvalues": np.linalg.eigvalsh(hermitian(z((3, 3)))),
        "jacobi": each(np.linalg.eigvalsh, r((3, 3, 2))),
        "svd_s": np.linalg.svdvals(r((3, 2))),
        "svdj_s": np.linalg.svdvals(z((2, 3))),
    }


def sparse():
    a = np.array([[4.0, 0, 1], [2, 5, 0], [0, 3, 6]])
    complex_a = np.zeros((3, 3), complex)
    complex_a[a != 0] = z(6)
    return {
        "spmv_csr": 2 * a @ r(3) + 3 * r(3, 9),
        "spmv_roomy": 2 * r(3) * [4, 0, 6],
        "spmv_coo": 2 * a.T @ r(3) + 3 * r(3, 9),
        "spmv_adjoint": ALPHA * (complex_a.conj().T @ z(3) + z(3, 9)),
        "spmm": 2 * (a @ r((2, 3)).T).T + 3 * r((2, 3), 9),
        "sddmm": 2 * (r((3, 2)) @ r((2, 3), 1))[a != 0] + 3 * r(6, 9),
        "spmm_batched": 2 * a @ r((3, 2)),
        "spgemm": 2 * a @ a,
        "spvv": r(3) @ [7, 0, 8],
        "axpby": [14, 0, 16] + 3 * r(3, 9),
        "gather_scatter": [r(3)[0], r(3, 9)[1], r(3)[2]],
        "spsv": solve(np.tril(a).T, 2 * r(3)),
        "spsm": solve(np.triu(a, 1) + np.eye(3), 2 * r((3, 2))),
        "csr_offsets": [1, 2, 4],
        "csr_columns": [2, 1, 3],
        "csr_values": [2, 1, 3],
        "csc_offsets": [1, 2, 3, 4],
        "csc_rows": [2, 1, 2],
        "csc_values": [1, 2, 3],
        "csr2coo": [1, 2, 2],
        "coo2csr": [0, 2, 2, 2, 3],
        "sorted_rows": [0, 0, 1, 1],
        "sorted_columns": [0, 1, 0, 2],
        "order": [3, 1, 2, 0],
        "csr_order": [3, 2, 0, 1],
    }


def fft():
    padded = r(36).reshape(2, 3, 6)
    spectrum = np.fft.rfftn(padded[..., :4]).ravel().view(float).reshape(padded.shape)
    return {
        "c2c": np.fft.fft(z(14).reshape(2, 7)).ravel(),
        "destroyed": 1,
        "z2z": 24 * np.fft.ifftn(z(24).reshape(2, 3, 4)).ravel(),
        "r2c": np.fft.rfft2(r(15).reshape(3, 5)).ravel(),
        "c2r": 15 * r(15),
        "d2z_in_place": spectrum.ravel(),
        "z2d_in_place": np.concatenate([24 * padded[..., :4], spectrum[..., 4:]], axis=-1).ravel(),
        "many": np.fft.fft2(z(16).reshape(2, 4, 2).transpose(2, 0, 1)[..., :3]).ravel(),
    }


def differences(is_amd):
    return {
        "r2c_input": np.full(15, np.nan) if is_amd else r(15),
        "one_layout": not is_amd,
        "algorithm": not is_amd,
        "half_output": not is_amd,
    }


def agree(actual, expected):
    expected = np.ravel(expected, order="F")
    actual = np.ravel(actual, order="F")
    return actual.shape == expected.shape and np.allclose(actual, expected, rtol=1e-5, atol=1e-5, equal_nan=True)


@pytest.mark.parametrize("place", PLACES)
def test_each_library_gives_the_known_results(place, rocm, nvcc):
    done = hipport("run", *SOURCES, "--on", place)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(title in done.stderr for title in ("BLAS", "solver", "sparse", "FFT"))
    got = {name: np.array([*map(complex, values)]) for name, *values in map(str.split, done.stdout.splitlines())}
    expected = blas() | solver() | sparse() | fft() | differences(place != "cpu:cuda")
    assert {name: got[name] for name, values in expected.items() if not agree(got[name], values)} == {}

    # The signs of these vectors are free, so their products are checked.
    def matrix(name, rows):
        return got[name].reshape((rows, -1), order="F")

    vectors = matrix("eigenvectors", 3)
    assert agree(vectors * got["eigenvalues"] @ vectors.conj().T, hermitian(z((3, 3))))
    assert agree(matrix("svd_u", 3) * got["svd_s"] @ matrix("svd_vt", 2), r((3, 2)))
    assert agree(matrix("svdj_u", 2) * got["svdj_s"] @ matrix("svdj_v", 3).conj().T, z((2, 3)))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("long", "out-of-bounds"),
        ("pointer_mode", "cublasSscal_v2 is given a scalar in device memory"),
        ("workspace", "cusolverDnSpotrf is given less workspace"),
        ("info", "cusolverDnSgetrs with an invalid argument"),
        ("index", "cusparseXcoo2csr is given the index 0"),
        ("not_served", "does not implement cusparseSgtsv2"),
    ],
)
def test_a_call_that_cannot_be_answered_stops_the_run(fault, message, nvcc):
    done = hipport("run", *SOURCES, "--on", "cpu:cuda", "--", fault)
    assert done.returncode != 0
    assert message in done.stderr


@pytest.mark.parametrize("target", ["cuda", "gfx1100"])
@pytest.mark.parametrize("library", ["blas", "solver", "sparse", "fft"])
def test_every_row_fits_the_vendors_declarations(library, target, rocm, nvcc):
    compiler = compilers_for(Place("cpu", target), Program((SOURCES[0],)), Extras()).host_compiler
    command = [*compiler, "-std=c++17", "-w", f"-I{FOLDER}", f"-I{RUNTIME_DIR}", "-xc++"]
    declared = subprocess.check_output([*command, "-E", FOLDER / library / "library.h"], text=True)
    names = re.findall(rf"\b((?:cu|hip){library}(?:Dn(?=[A-Z])(?!Vec|Mat))?(\w+(?<!_64)))\s*\(", declared)
    # To save time, one element type of each routine stands for all four, and 32-bit sizes for the wide ones.
    chosen = {re.sub("^[SDCZ](?=[a-z])", "", call): (symbol, call) for symbol, call in names}
    source = entry_points(FOLDER / library, dict(chosen.values()))
    assert source.count('extern "C"') >= 30
    done = subprocess.run([*command, "-fsyntax-only", "-"], input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_program_without_library_calls_builds_no_stand_in():
    assert stand_ins_for(["cudaMalloc", "hipMalloc", "printf"], ["no-such-compiler"]) == StandIns()
