"""The table of hipBLASLt's kernels, from both forms of the library's own tables."""

import msgpack
from click.testing import CliRunner
from support import write_files

from tools.derive_lt_kernels import main

LOGIC = """\
- {MinimumRequiredVersion: 4.33.0}
- aquavanjaram
- gfx942
- [Device 0049]
- {ActivationType: none, BiasDataTypeList: [0], BiasSrc: B, DataType: 7, DestDataType: 7, Gradient: true,
   TransposeA: 0, TransposeB: 1, UseBias: 1, UseE: false}
- - {KernelLanguage: Assembly}
"""


def installed(*changes):
    plain = {
        **dict.fromkeys(["aType", "bType", "dType", "computeInputType"], "Half"),
        **dict.fromkeys(["transA", "transB", "useE", "useGradient", "useBias", "useScaleAlphaVec", "useScaleCD"], 0),
        "f32XdlMathOp": "Float",
        "activationType": "None",
        "useScaleAB": "",
    }
    return msgpack.packb({"solutions": [{"problemType": plain | each} for each in changes]})


def test_rows_hold_what_each_target_has_and_no_kernel_that_another_outdoes(tmp_path):
    active = {"activationType": "Hipblaslt_all"}
    files = {
        "logic/sums.yaml": LOGIC,
        "a_gfx1100.dat": installed({}, active, active | {"useE": True}, {"transA": True, "groupedGemm": True}),
        "a_gfx90a.dat": installed(active),
    }
    done = CliRunner().invoke(main, [str(write_files(tmp_path, files)), "-o", str(tmp_path / "table")])
    assert done.exit_code == 0, done.output
    assert (tmp_path / "table").read_text().splitlines()[1:] == [
        '{"16BF 16BF 16BF", "NT", "bias-32F gradient sum-of-b", "gfx942"},',
        '{"16F 16F 16F", "NN", "activation", "gfx1100 gfx90a"},',
        '{"16F 16F 16F", "NN", "activation auxiliary", "gfx1100"},',
    ]


def test_a_folder_without_tables_is_refused(tmp_path):
    done = CliRunner().invoke(main, [str(tmp_path), "-o", str(tmp_path / "table")])
    assert done.exit_code == 2
    assert not (tmp_path / "table").exists()
