"""The API, and that the commands give the same answers."""

import json
import typing

import pytest
from support import hipport, write_files

from hipport import api
from hipport.report.verdict_json import verdict_json

PROGRAM = """#include <cstdio>
__global__ void lanes(int *out) { *out = warpSize; }
int main(int count, char **) {
  int *out, found;
  cudaMalloc(&out, sizeof found);
  lanes<<<1, 1>>>(out);
  cudaMemcpy(&found, out, sizeof found, cudaMemcpyDeviceToHost);
  printf("%d %d\\n", found, count);
}
"""


@pytest.fixture
def program(tmp_path):
    return write_files(tmp_path, {"lanes.cu": PROGRAM}) / "lanes.cu"


def test_porting_and_checking(program, tmp_path):
    assert api.port_code("cudaFree(p);", settings=api.Settings(mappings=(("cudaFree", "drop"),))).data.endswith(
        b"drop(p);"
    )
    assert api.check(program) == []
    write_files(tmp_path, {"deep.cu": "#include <cudnn.h>\n"})
    assert [(item.rule, item.severity) for item in api.check(tmp_path)] == [("blocked-library", api.Severity.ERROR)]
    assert api.port(program, tmp_path / "out").files["lanes.cu"] == (tmp_path / "out/lanes.cu").read_bytes()


@pytest.mark.parametrize("function", [api.port, api.check])
def test_a_missing_file_is_an_error(function, tmp_path):
    with pytest.raises(api.HipportError, match=r"missing\.cu"):
        function(tmp_path / "missing.cu")


def test_building_running_and_verifying(program, tmp_path, rocm, nvcc):
    assert api.build(program, tmp_path / "out").made == ("lanes",)
    assert api.run(program, on="cpu:gfx942", arguments=["one"]).stdout == b"32 2\n"
    api.record(program, on="cpu:cuda", trace=tmp_path / "lanes.trace")
    assert api.verify(program, on=["cpu:gfx942"], against=tmp_path / "lanes.trace").passed
    assert api.verify(program, on=["cpu:gfx942"]).passed


def test_every_type_that_a_result_holds_is_exported():
    exported = {name: getattr(api, name) for name in api.__all__}
    pending = [*exported.values(), api.DeviceKernel.compare]
    seen = set()
    while pending:
        item = pending.pop()
        pending += typing.get_args(item) if not isinstance(item, list) else item
        if getattr(item, "__module__", "").startswith("hipport") and item not in seen:
            seen.add(item)
            hints = typing.get_type_hints(item, localns=exported)
            pending += hints.values() if isinstance(item, type) else [hints["return"]]
    assert {item for item in seen if isinstance(item, type)} - set(exported.values()) == set()
    assert api.Difference in seen


PROJECT = {
    "large.cu": "__global__ void k(char *p) { __shared__ char tile[100000]; *p = tile[*p] + warpSize + myName; }\n",
    "skipped.cu": "#include <cudnn.h>\n",
    "Makefile": "all:\n\tnvcc large.cu -lnvidia-ml\n",
    "hipport.toml": "targets = 'gfx1100'\nexclude = ['skipped.cu']\n[mappings]\nmyName = 'yourName'\n",
}


@pytest.fixture(params=["", "gfx950"])
def project(request, tmp_path, monkeypatch):
    """Its findings depend on the settings and on HIPPORT_ARCH."""
    monkeypatch.setenv("HIPPORT_ARCH", request.param)
    monkeypatch.chdir(write_files(tmp_path / "project", PROJECT))
    return request.param


def test_check_agrees(project):
    reported = json.loads(hipport("check", "--format", "json").stdout)["findings"]
    assert [{key: getattr(item, key) for key in reported[0]} for item in api.check(".")] == reported
    assert ("shared-memory-limit" in [item["rule"] for item in reported]) == (project == "")

    hipport("check", "--write-baseline")
    assert json.loads(hipport("check", "--format", "json").stdout)["findings"] == api.assess().findings == []
    assert (len(api.check(".")), api.check(".", baseline=True)) == (len(reported), [])


def test_the_filter_agrees(project):
    for done, port in [
        (hipport("--notes", "large.cu"), api.port_code(PROJECT["large.cu"], "large.cu")),
        (hipport("--notes", stdin=PROJECT["large.cu"]), api.port_code(PROJECT["large.cu"])),
    ]:
        assert (done.stdout, done.stderr.splitlines()) == (port.data.decode(), list(map(str, port.findings)))
        assert "yourName" in done.stdout


def test_port_agrees(project):
    done, port = hipport("port", ".", "--diff", "--notes"), api.port(".")
    assert done.stdout == api.as_patch(port).decode()
    assert done.stderr.partition("Ported: ")[0].splitlines() == list(map(str, port.findings))
    assert f"GPU_TARGETS ?= {project or 'gfx1100'}" in done.stdout


def test_given_settings_count_as_arch_does(project):
    assert api.settings_for(".", api.Settings(targets=("gfx90a",))).targets == ("gfx90a",)
    assert api.settings_for(".", api.Settings()).targets == ((project,) if project else ())


def test_run_and_build_agree(tmp_path, rocm, monkeypatch):
    monkeypatch.setenv("HIPPORT_ARCH", "gfx1100")
    monkeypatch.chdir(write_files(tmp_path, {"fresh.cu": PROGRAM.replace("*out = warpSize;", ""), "bad.cu": "int;;{"}))
    done, outcome = hipport("run", "fresh.cu", "--on", "cpu:gfx942"), api.run("fresh.cu", on="cpu:gfx942")
    assert done.stdout == outcome.stdout.decode() == f"{0x01010101} 1\n"

    with pytest.raises(api.HipportError) as raised:
        api.run("bad.cu", on="cpu:gfx942")
    done = hipport("run", "bad.cu", "--on", "cpu:gfx942")
    assert (raised.type, done.returncode, "bad.cu:1:" in done.stderr) == (api.BuildError, 1, True)

    assert hipport("build", "fresh.cu", "-o", "one").stdout.endswith("Built for gfx1100:\n  one/fresh\n")
    assert api.build("fresh.cu", "two").made == ("fresh",)
    assert b"amdhsa--gfx1100" in (tmp_path / "two/fresh").read_bytes()


def test_record_and_verify_agree(program, tmp_path, rocm, nvcc, monkeypatch):
    monkeypatch.setenv("HIPPORT_ARCH", "gfx90a")
    wrong = tmp_path / "wrong.hip"
    wrong.write_bytes(api.port_code(PROGRAM.replace("= warpSize", "= 64")).data)
    verdict = api.verify(program, port=wrong)
    assert hipport("verify", program, "--port", wrong, "--format", "json").stdout == verdict_json(verdict)
    assert [(place.place, place.status) for place in verdict.places] == [
        ("cpu:gfx90a", "failed"),
        ("cpu:gfx1100", "failed"),
    ]

    saved = api.record(program, on="cpu:cuda", trace=tmp_path / "one")
    said = hipport("record", program, "--on", "cpu:cuda", "-o", tmp_path / "two").stderr
    assert f"launches: {saved.launches}, kernels: {saved.kernels}" in said
