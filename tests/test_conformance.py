"""CUDA programs whose output was recorded on an H100, and small inputs on which porting tools are known to fail."""

import re
import subprocess

import pytest
from support import FIXTURES, hipport

from hipport.conformance.known import trial_names
from hipport.conformance.trials import Trials
from hipport.execution.places import parse_place
from hipport.settings import Settings

SNIPPETS = sorted((FIXTURES / "conformance/snippets").glob("*.cu"))
DIRECTIVE = re.compile(r"^// (keep|gone): (.*)$", re.MULTILINE)


@pytest.mark.parametrize("source", SNIPPETS, ids=lambda path: path.stem)
def test_the_filters_output_compiles_with_stock_hipcc(source, rocm, tmp_path):
    ported = hipport(stdin=source.read_text()).stdout
    for kind, fragment in DIRECTIVE.findall(source.read_text()):
        assert (fragment in DIRECTIVE.sub("", ported)) == (kind == "keep"), fragment
    (tmp_path / "ported.hip").write_text(ported)
    command = [rocm.hipcc, "--offload-arch=gfx942", "--offload-arch=gfx1100", "-c", "ported.hip"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx942", "cpu:gfx1100"])
@pytest.mark.parametrize("name", trial_names())
def test_a_program_prints_what_it_printed_on_an_h100(name, where, rocm, nvcc):
    assert Trials(parse_place(where), Settings(), seconds=600).run_one(name) == ()
