"""Whole cores from our Verilog writer against Amaranth's own back end, for any number of clocks."""

import pytest
from amaranth.back import rtlil
from ssslms.design import load_design
from ssslms.hdl.export import to_verilog
from ssslms.hdl.top import make_top
from ssslms.signoff.model_checker import check_models
from ssslms.synth.yosys import run_yosys

pytestmark = pytest.mark.signoff

NARROW = ["sample_bits=4", "weight_bits=8", "guard_bits=0", "weight_int_bits=2"]
CORES = [
    "paper taps=2",
    "fast taps=2",
    "tiny taps=3 lanes=2",
    "lowpower taps=2 registers=true bulk_delay=5",
    "serdes taps=2 feedback_taps=2 reference_delay=1 gear_shifts=[9]",
    "radio taps=2 reference_delay=1 sample_bits=5",
    "wide taps=2 samples_per_clock=2 signs=error",
    "tiny taps=3 update_every=2",
]


def can_differ(design, verilog, folder, search=("scorr -C 100000", "pdr")):
    """None if the search gives up. Both start at their power-up values, or at zero without one."""
    (folder / "ours.v").write_text(verilog)
    (folder / "theirs.il").write_text(rtlil.convert(make_top(design), name="theirs"))
    script = [
        "read_verilog ours.v; read_rtlil theirs.il; proc -norom; setattr -unset keep",
        f"miter -equiv -flatten theirs {design.name} miter; hierarchy -top miter",
        "memory_collect; opt_clean; wreduce; memory_map",
        "setundef -zero -init; techmap; opt_expr; dffunmap; opt_clean; aigmap; opt_clean",
        # An address past the end of a RAM reads zero in both. Any sooner, this would tie off the
        # wires of unused registers, whose power-up values then clash.
        "setundef -zero -undriven; write_aiger -zinit miter.aig",
    ]
    run_yosys(script, cwd=folder)
    question = ["read_aiger miter.aig", "scleanup", "addflop", *search]
    return check_models([question], folder, timeout=120)[0].rises


def narrow(core):
    preset, *keys = core.split()
    given = {key.partition("=")[0]: key for key in (*NARROW, *keys)}
    return load_design(preset, list(given.values()))


@pytest.mark.parametrize("core", CORES)
def test_the_two_back_ends_write_the_same_core(core, tmp_path):
    design = narrow(core)
    assert can_differ(design, to_verilog(design), tmp_path) is False


def test_a_wrong_constant_in_a_submodule_is_found(tmp_path):
    design = narrow("paper taps=2")
    wrong = to_verilog(design).replace("serving <= 1'b0", "serving <= 1'b1")
    assert can_differ(design, wrong, tmp_path, ["bmc3 -F 4"]) is True
