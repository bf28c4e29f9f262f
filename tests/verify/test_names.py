"""Reading kernels' names, and pairing them."""

import pytest

from hipport.verify.names import Names
from hipport.verify.pairing import candidates
from hipport.verify.trace import Kernel


@pytest.mark.parametrize(
    ("cuda", "hip", "shown"),
    [
        ("_Z1fI13__nv_bfloat16EvPT_", "_Z1fI14__hip_bfloat16EvPT_", "f<__nv_bfloat16>"),
        ("_Z1fP5uint4PK6float2", "_Z1fP15HIP_vector_typeIjLj4EEPKS_IfLj2EE", "f"),
        ("_ZN27_GLOBAL__N__1a2b3c4d_4_a_cu1fEPi", "_ZN12_GLOBAL__N_11fEPi", "f"),
        ("__nv_static_16__1a2b3c4d_4_a_cu__Z1fPi", "_ZL1fPi.intern.5e6f", "f"),
        ("plain", "plain", "plain"),
    ],
)
def test_both_compilers_names_get_one_key(cuda, hip, shown):
    names = Names()
    assert (names[cuda].key, names[cuda].shown) == (names[hip].key, shown)


def test_a_recorded_kernel_finds_its_instantiation_and_ambiguity_shows():
    port = dict.fromkeys(["_Z1fILi32EEvPi", "_Z1fILi64EEvPi"], Kernel((8,)))
    assert candidates("_Z1fILi64EEvPi", Kernel((8,)), port, Names()) == ["_Z1fILi64EEvPi"]
    assert candidates("_Z1fILi16EEvPi", Kernel((8,)), port, Names()) == list(port)
    assert candidates("_Z1fILi64EEvPi", Kernel((8, 4)), port, Names()) == []
