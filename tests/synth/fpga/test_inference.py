"""Yosys must find the multipliers and RAMs in the emitted Verilog, on every family."""

import pytest
from ssslms.common.errors import InputError
from ssslms.design import load_design
from ssslms.hdl.export import to_verilog
from ssslms.synth.fpga.families import FAMILIES
from ssslms.synth.fpga.synthesis import synthesise

# Two DSP blocks a lane and one for the gain. A lane has three RAMs, each one 18-kbit block. On
# iCE40 a block is 256 × 16 or 512 × 8: words of 12, 16 and 17 bits take 4, and at 512 deep, where
# the weights have three guard bits, words of 12, 16 and 20 bits take 7. Having no
# distributed RAM, an iCE40 also keeps a pipelined core's output queue in two blocks, and each of
# its taps' past regressors in one.
CASES = {
    "paper taps=16": (33, 0, 0),
    "fast taps=7": (15, 0, 9),
    "tiny": (3, 3, 4),
    "tiny taps=1024 lanes=2": (5, 6, 14),
    "tiny lanes=2": (5, 0, 8),
    "tiny lanes=2 ram_style=block": (5, 6, 8),
    "tiny registers=true": (3, 3, 4),
    "tiny update=lms normalise=true": (4, 4, 6),
}


@pytest.mark.signoff
@pytest.mark.parametrize("target", FAMILIES)
@pytest.mark.parametrize("case", CASES)
def test_dsp_and_ram_counts(case, target, tmp_path):
    preset, *overrides = case.split()
    design = load_design(preset, overrides)
    area = synthesise(to_verilog(design), design.name, FAMILIES[target], tmp_path)
    multipliers, rams, ice40_rams = CASES[case]
    expected = multipliers, ice40_rams if target == "ice40" else rams
    assert (area.total.multipliers, area.total.block_rams) == expected
    assert not [cell for cell in area.cells if cell.startswith("$")]
    if design.architecture == "folded":
        assert area.total.flip_flops < 500 * (design.timing.lanes + 1), "a RAM became registers"


@pytest.mark.signoff
def test_an_update_that_needs_no_rounding_keeps_its_dsp_block_on_ice40(tmp_path):
    design = load_design("noise")
    assert design.formats.update_shift == 0
    area = synthesise(to_verilog(design), design.name, FAMILIES["ice40"], tmp_path)
    assert area.total.multipliers == 3


def test_distributed_ram_is_refused_for_a_family_that_has_none(tmp_path):
    verilog = to_verilog(load_design("tiny", ["ram_style=distributed"]))
    with pytest.raises(InputError, match="iCE40 has no distributed RAM"):
        synthesise(verilog, "ssslms", FAMILIES["ice40"], tmp_path)


def test_cells_are_weighed_by_the_luts_that_they_occupy():
    cells = {"LUT4": 10, "CCU2C": 3, "PFUMX": 2, "TRELLIS_DPR16X4": 2, "MULT18X18D": 5}
    area = FAMILIES["ecp5"].area(cells)
    assert (area.total.lut_equivalents, area.total.ram_luts, area.total.multipliers) == (16, 12, 5)
    assert area.counted_as["lut_equivalents"] == "LUT4 + 2 × CCU2C"
    area = FAMILIES["xilinx"].area({"LUT6": 4, "RAM32M": 1, "RAM64X1D": 1, "RAMB36E1": 1})
    assert (area.total.lut_equivalents, area.total.ram_luts, area.total.block_rams) == (4, 6, 2)
