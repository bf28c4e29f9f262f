import pytest
from support import REPO, hipport, write_files

from hipport.database.rows import load_database
from hipport.porter.catalogue import rule_pages
from hipport.report.explanations import MANUAL_COMMAND, explain, manual, rule_list


def test_the_manual_is_current():
    assert (REPO / "docs/rules.md").read_text() == manual() + "\n", f"run: {MANUAL_COMMAND}"


def test_every_rule_is_listed_and_has_its_page():
    assert [line.split()[0] for line in rule_list().splitlines()] == sorted(rule_pages())
    for name, page in rule_pages().items():
        assert page.strip() in explain([name], load_database())


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("cudaMalloc()", "cudaMalloc becomes hipMalloc"),
        ("__shfl_sync", "needs:   hipport_compat/warp.h: Shuffles"),
        ("cudnnCreate", "outcome: blocked"),
        ("<cuda_runtime.h>", "becomes hip/hip_runtime.h"),
        ("cub::BlockRadixRank", "becomes hipcub::BlockRadixRank"),
        ("hipStreamCreate", "what the port makes of"),
        ("-fmad=false", "hipcc gets -ffp-contract=off"),
        ("-Xcompiler -fPIC,-Wall", "hipcc gets -fPIC -Wall"),
    ],
)
def test_names_headers_and_options(question, answer):
    assert answer in explain(question.split(), load_database())


def test_the_command_knows_the_users_mappings_and_guesses_at_slips(tmp_path):
    write_files(tmp_path, {"hipport.toml": '[mappings]\ncudaMine = "hipMine"\n'})
    assert "cudaMine becomes hipMine" in hipport("explain", "cudaMine", cwd=tmp_path).stdout
    assert "hipcc gets -lhipblas" in hipport("explain", "-lcublas").stdout
    slip = hipport("explain", "cudaMaloc")
    assert slip.returncode == 2
    assert "did you mean cudaMalloc" in slip.stderr
