"""The `verify_kernel` fixture. pytest loads this module in every run, so it imports the rest only when a test asks."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from hipport.api import DeviceKernel, KernelComparison


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hipport")
    group.addoption("--hipport-reference", metavar="WHERE", help="where verify_kernel runs the original")
    group.addoption("--hipport-on", metavar="WHERE", action="append", help="where it runs the port; may be repeated")
    group.addoption("--hipport-device", metavar="NAME", help="the card whose size it emulates, such as mi300x")


@pytest.fixture(scope="session")
def _hipport_kernels(pytestconfig: pytest.Config) -> Callable[..., "DeviceKernel"]:
    from hipport.api import DeviceKernel

    reference, places = pytestconfig.option.hipport_reference, pytestconfig.option.hipport_on
    return cache(partial(DeviceKernel, reference=reference, on=places or (), device=pytestconfig.option.hipport_device))


@pytest.fixture
def verify_kernel(
    request: pytest.FixtureRequest, _hipport_kernels: Callable[..., "DeviceKernel"]
) -> Callable[..., "KernelComparison"]:
    """verify_kernel(source, name, *arguments, grid=, block=): run a CUDA kernel and its port, and fail if they differ.

    Relative paths start from the test's folder. The keywords are those of `DeviceKernel` and its `compare`.
    """
    from hipport.errors import HipportError
    from hipport.report.verdict_text import verdict_text

    def verify(
        source: str | PathLike[str],
        name: str,
        *arguments: object,
        parameters: str | None = None,
        options: Sequence[str] = (),
        port: str | PathLike[str] | None = None,
        **launch: Any,
    ) -> "KernelComparison":
        folder = request.path.parent
        try:
            kernel = _hipport_kernels(
                folder / source, name, parameters=parameters, options=tuple(options), port=port and folder / port
            )
            comparison = kernel.compare(*arguments, **launch)
        except HipportError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not comparison.passed:
            pytest.fail(verdict_text(comparison.verdict), pytrace=False)
        return comparison

    return verify
