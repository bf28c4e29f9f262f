"""The switch's name, and what a later port does with the guards of an earlier one."""

import pytest

FILES = {
    "Makefile": "NVCC = nvcc\n\n\n\nLIBS = -lcublas\nifeq ($(shell ldconfig -p | grep cublas),)\nendif\n",
    "CMakeLists.txt": "project(a CUDA)\n\n\n\nlink_libraries(CUDA::cublas)\nif(TARGET CUDA::cublas)\nendif()\n",
    "setup.py": 'import torch\nlibraries = ["m"]\nlibraries.append("cublas")\nCUDAExtension(libraries=["cublas"])\n',
}
MARK = b"  # hipport: switch"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("new", [b"cufft", b"png"])
def test_the_amd_side_follows_nvidias(ports, name, new):
    edited = ports({name: FILES[name]}).both[name].replace(b"cublas", new)
    assert ports({name: edited}).both == ports({name: FILES[name].encode().replace(b"cublas", new)}).both


@pytest.mark.parametrize("name", FILES)
def test_a_guard_without_its_mark_is_left_alone(ports, name):
    text = ports({name: FILES[name]}).both[name]
    pieces = text.split(MARK)
    for taken in (*([index] for index in range(1, len(pieces))), range(1, len(pieces))):
        theirs = pieces[0] + b"".join(MARK * (index not in taken) + pieces[index] for index in range(1, len(pieces)))
        assert ports({name: theirs}).both[name] == theirs
    theirs = text.replace(MARK, b"").replace(b"hipblas", b"rocblas")
    assert ports({name: theirs}).both[name] == theirs


def test_upstreams_own_conditional_may_grow_under_a_guard(ports):
    grown = "ifdef A\nLIBS = -lcufft\nelse\nLIBS = -lm\nendif\n"
    edited = ports({"Makefile": "LIBS = -lcublas\n"}).both["Makefile"].replace(b"LIBS = -lcublas\n", grown.encode())
    assert ports({"Makefile": edited}).both == ports({"Makefile": grown}).both


@pytest.mark.parametrize(
    "own", [{"gpu.h": "#ifdef USE_HIP\n#endif\n"}, {"a.mk": "F = -DUSE_HIP\n"}, {"a.cmake": "option(USE_HIP x)\n"}]
)
def test_a_projects_own_switch_keeps_its_name(ports, own):
    project = ports(FILES | own)
    notes = [item for item in project.findings if "USE_HIPPORT" in item.message and not item.routine]
    assert {(item.path, item.message.split()[0]) for item in notes} == {(name, *own) for name in FILES}
    for name in FILES:
        assert project.both[name].count(b"USE_HIP") == project.both[name].count(b"USE_HIPPORT") > 0


def test_the_name_stays_when_the_project_gains_or_loses_its_own(ports):
    own = {"gpu.h": "#ifdef USE_HIP\n#endif\n"}
    first = ports(FILES).both
    assert ports(first | own).both["Makefile"] == first["Makefile"]
    first = ports(FILES | own).both
    assert ports(first | {"gpu.h": ""}).both["Makefile"] == first["Makefile"]


def test_findings_and_steering_comments_keep_their_lines(ports):
    text = "A = -lcudnn\n\n\n\n# hipport: ignore\nB = -lcudnn\n# hipport: off\nC = -lcudnn\n"
    switched = ports({"Makefile": text}).both["Makefile"]
    [warning] = [item for item in ports({"Makefile": switched}).findings if item.severity == "warning"]
    assert switched.splitlines()[warning.line - 1] == b"A = -lcudnn"
    assert switched.endswith(b"endif\n# hipport: off\nC = -lcudnn\n")
