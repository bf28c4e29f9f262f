"""Which GPUs the runtimes will show, and what is built for them."""

import os

import pytest
from support import hipport, write_files

from hipport import api
from hipport.errors import HipportError
from hipport.execution import gpu
from hipport.execution.building import compile_files, compilers_for
from hipport.execution.places import Place
from hipport.execution.program import Extras, Program
from hipport.settings import Settings
from hipport.toolchain import gpus
from hipport.toolchain.targets import default_targets, targets_for_gpu


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """Nodes 0 to 8 are processors, so that the cards' numbers have one digit and two."""
    versions = (*[0] * 9, 100301, 90010, 110000, 110000)
    lines = (f"unique_id {0xAB00 + node << 48}\ngfx_target_version {each}\n" for node, each in enumerate(versions))
    write_files(tmp_path, {"kfd": "", **{f"nodes/{node}/properties": text for node, text in enumerate(lines)}})
    monkeypatch.setattr(gpus, "KFD_NODES", tmp_path / "nodes")
    monkeypatch.setattr(gpus, "KFD_DEVICE", tmp_path / "kfd")
    for name in gpus.VISIBILITY:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("variables", "targets"),
    [
        ("", "gfx1031 gfx90a gfx1100"),
        ("HSA_OVERRIDE_GFX_VERSION=10.3.0", "gfx1030"),
        ("HSA_OVERRIDE_GFX_VERSION_9=10.3.0", "gfx1030 gfx90a gfx1100"),
        ("HSA_OVERRIDE_GFX_VERSION=9.0.10 HSA_OVERRIDE_GFX_VERSION_9=10.3.0", "gfx1030 gfx90a"),
        ("HIP_VISIBLE_DEVICES=2,0", "gfx1100 gfx1031"),
        ("HIP_VISIBLE_DEVICES=1,7,0", "gfx90a"),
        ("HIP_VISIBLE_DEVICES=-1", ""),
        ("HIP_VISIBLE_DEVICES= CUDA_VISIBLE_DEVICES=1", "gfx90a"),
        ("HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES=1", "gfx1031"),
        ("CUDA_VISIBLE_DEVICES=", "gfx1031 gfx90a gfx1100"),
        ("ROCR_VISIBLE_DEVICES=", ""),
        ("ROCR_VISIBLE_DEVICES=2,1 HIP_VISIBLE_DEVICES=1", "gfx90a"),
        ("ROCR_VISIBLE_DEVICES=GPU-ab0a,0", "gfx90a gfx1031"),
    ],
)
def test_the_variables_that_the_runtime_reads(cards, monkeypatch, variables, targets):
    for each in variables.split():
        monkeypatch.setenv(*each.split("="))
    assert gpus.installed_targets() == default_targets(Settings()) == tuple(targets.split())


def test_without_a_card_the_override_is_the_default_target(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "KFD_NODES", tmp_path / "absent")
    assert default_targets(Settings()) == ()
    monkeypatch.setenv(gpus.OVERRIDE, "11.0.0")
    assert default_targets(Settings()) == ("gfx1100",)
    assert default_targets(Settings(targets=("gfx942",))) == ("gfx942",)


@pytest.mark.parametrize("version", ["gfx1030", "99.0.0", "0.0.0"])
def test_a_wrong_override_is_named(version):
    done = hipport(stdin="__global__ void f() {}", env={**os.environ, gpus.OVERRIDE: version})
    assert done.returncode == 2
    assert f"HSA_OVERRIDE_GFX_VERSION is '{version}'" in done.stderr


@pytest.mark.parametrize(
    ("visible", "wanted", "built"),
    [
        ("1", "", "gfx90a"),
        ("1", "gfx942 gfx90a:xnack+", "gfx90a:xnack+"),
        ("1", "gfx942 gfx9-generic", "gfx90a"),
        ("0,2", "gfx11-generic gfx10-3-generic", "gfx10-3-generic gfx11-generic"),
        ("0,2", "gfx1031", "gfx1031"),
        ("0,2", "gfx1100", "gfx1031 gfx1100"),
    ],
)
def test_a_program_is_built_for_what_the_first_card_loads(cards, monkeypatch, visible, wanted, built):
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", visible)
    assert targets_for_gpu(wanted.split()) == tuple(built.split())


@pytest.mark.parametrize(("where", "message"), [("amd", "loads code for gfx1031"), ("cpu:gfx942", "with --on amd")])
def test_an_arch_that_cannot_apply_is_refused(cards, tmp_path, where, message):
    source = write_files(tmp_path, {"a.cu": "int main() {}"}) / "a.cu"
    for call in (api.run, api.verify, lambda *files, **choices: api.record(*files, trace=tmp_path / "t", **choices)):
        with pytest.raises(HipportError, match=message):
            call(source, on=where, arch="gfx1030")


def test_the_overriding_target_reaches_the_code_object(rocm, cards, tmp_path, monkeypatch):
    monkeypatch.setenv(gpus.OVERRIDE, "10.3.0")
    source = write_files(tmp_path, {"a.hip": "__attribute__((device)) int g;"}) / "a.hip"
    program = Program((source,), settings=api.settings_for(source))
    (compiled,) = compile_files(compilers_for(Place("amd"), program, Extras()), program)
    assert b"amdhsa--gfx1030" in compiled.host_object.read_bytes()


def test_a_card_that_cannot_be_used_is_no_default_place(cards, monkeypatch, tmp_path):
    monkeypatch.setattr(gpu, "find_rocm", lambda: None)
    assert gpu.has_gpu(Place("amd"))
    (tmp_path / "kfd").unlink()
    assert not gpu.has_gpu(Place("amd"))
    with pytest.raises(HipportError, match="group render"):
        gpu.require_gpu(Place("amd"))


def test_hidden_cards_are_explained(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    with pytest.raises(HipportError, match="no NVIDIA GPU was found with CUDA_VISIBLE_DEVICES=-1"):
        gpu.require_gpu(Place("nvidia"))
