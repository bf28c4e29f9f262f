"""The real toolchains. A test that needs one is never skipped: ROCm is installed if it is missing."""

import os

import pytest
from support import hipport

from hipport.toolchain.cuda import require_nvcc
from hipport.toolchain.rocm import find_rocm, require_rocm


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that need a toolchain or are slow")


def pytest_configure():
    """Results must not depend on who runs the tests."""
    for name in ("HIPPORT_ARCH", "HSA_OVERRIDE_GFX_VERSION"):
        os.environ.pop(name, None)
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"})


def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        slow = {item for item in items if {"rocm", "nvcc"} & {*item.fixturenames} or item.get_closest_marker("slow")}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def rocm():
    if find_rocm() is None:
        done = hipport("toolchain", "install")
        assert done.returncode == 0, done.stderr
    return require_rocm()


@pytest.fixture(scope="session")
def nvcc():
    return require_nvcc()
