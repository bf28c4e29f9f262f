import pytest
from support import write_files

from hipport import api


def read(tmp_path, name, text):
    return api.settings_for(write_files(tmp_path, {name: text}))._replace(folder="")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hipport.toml", 'targets = "gfx90a"\nmappings."a.h" = "b.h"'),
        ("hipport.toml", '\ufefftargets = [\r\n  "gfx90a",\r\n]\r\n[mappings]\r\na.h = "b.h"\r\n'),
        ("hipport.toml", '[tool.hipport]\ntargets = ["gfx90a"]\nmappings = { "a.h" = "b.h" }'),
        ("pyproject.toml", '[tool]\nhipport.targets = ["gfx90a"]\nhipport.mappings."a.h" = "b.h"'),
        ("pyproject.toml", '[ "tool" . \'hipport\' ]\ntargets = ["gfx90a"]\n[tool.hipport.mappings]\n"a.h" = "b.h"'),
        ("pyproject.toml", 'tool = { "hipp\\u006frt" = { targets = ["gfx90a"], mappings = { "a.h" = "b.h" } } }'),
    ],
)
def test_every_spelling_means_the_same(tmp_path, name, text):
    assert read(tmp_path, name, text) == api.Settings(targets=("gfx90a",), mappings=(("a.h", "b.h"),))


@pytest.mark.parametrize("text", ["# no [tool.hipport] here", "[project]\ndependencies = ['hipport']", "not = toml ="])
def test_a_pyproject_without_a_section_does_not_hide_the_settings_above(tmp_path, text):
    write_files(tmp_path, {"hipport.toml": "targets = 'gfx90a'", "inner/pyproject.toml": text})
    assert api.settings_for(tmp_path / "inner").targets == ("gfx90a",)


@pytest.mark.parametrize(
    ("value", "level"),
    [("7.5", (7, 5)), ("75", (7, 5)), ("'sm_90a'", (9, 0)), ("8", (8, 0)), ("12", (12, 0)), ("103", (10, 3))],
)
def test_compute_capabilities(tmp_path, value, level):
    assert read(tmp_path, "hipport.toml", f"compute-capability = {value}").compute_capability == level


@pytest.mark.parametrize("value", ["11.8", "'11.8'", "'11.8.89'", "11080"])
def test_cuda_versions(tmp_path, value):
    assert read(tmp_path, "hipport.toml", f"cuda_version = {value}").cuda_version == (11, 8)


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("hipport.toml", "# targets\nexclude = ['''\ntargets = 1''']\ntargets = 1", "4: targets: "),
        ("hipport.toml", "\nexclude = ['third_party\\']", "2: exclude: "),
        ("hipport.toml", "\n\ncuda-version = 124", "3: cuda-version: "),
        ("hipport.toml", "[mappings]\na = 'b'\nb = 3", "3: mappings.b: "),
        ("hipport.toml", "[mappings]\na = 'b'\ntargets = ['gfx942']", "3: mappings.targets: "),
        ("pyproject.toml", "[tool.hipport.mappings]\n[tool.x]\nignore = []\n[tool.hipport]\nignore = 2", "5: ignore: "),
        ("pyproject.toml", "\n[[tool.hipport]]", "2: tool.hipport: "),
    ],
)
def test_a_wrong_value_is_named_by_key_and_line(tmp_path, name, text, place):
    with pytest.raises(api.HipportError, match=f"{name}:{place}"):
        read(tmp_path, name, text)


def test_settings_come_from_above_the_path_and_not_from_the_way_there(tmp_path, monkeypatch):
    write_files(tmp_path, {"a/hipport.toml": "", "b/hipport.toml": "", "c/k.cu": ""})
    (tmp_path / "a/link").symlink_to("../b")
    monkeypatch.chdir(tmp_path / "a")
    assert [api.settings_for(path).folder for path in (".", "../c", "link")] == [f"{tmp_path}/a", "", f"{tmp_path}/b"]


@pytest.mark.parametrize("pattern", ["third_party\\", "!", "[z-a].cu"])
def test_a_bad_pattern_is_an_error(tmp_path, pattern):
    with pytest.raises(api.HipportError, match="is not a pattern"):
        api.assess(tmp_path, exclude=[pattern])
