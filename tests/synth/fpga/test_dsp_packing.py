"""Yosys's iCE40 DSP packing loses some products. No netlist of ours may show it."""

import pytest
from ssslms.common.errors import ToolError
from ssslms.design import PRESETS, load_design
from ssslms.design.reduced import reduced
from ssslms.hdl.export import to_verilog
from ssslms.synth.fpga.dsp_packing import KEEP_PRODUCTS, broken_nets
from ssslms.synth.fpga.families import ICE40
from ssslms.synth.fpga.synthesis import NETLIST_VERILOG, synthesise

TWO_PRODUCTS = """
module times (input clk, input [7:0] a, b, output reg [15:0] product);
  wire [15:0] a_times_b = a * b;
  always @(posedge clk) product <= a_times_b;
endmodule
module top (input clk, input [7:0] a, b, c, d, output [16:0] sum);
  wire [15:0] first, second;
  times one (clk, a, b, first), two (clk, c, d, second);
  assign sum = first + second;
endmodule
"""


def broken_in(design, folder):
    (folder / "core.v").write_text(to_verilog(design))
    return broken_nets(ICE40, folder / "core.v", design.name)


def test_products_are_kept_where_yosys_would_lose_one(tmp_path):
    area = synthesise(TWO_PRODUCTS, "top", ICE40, tmp_path)
    assert area.command == f"{KEEP_PRODUCTS}; {ICE40.command}"
    assert area.total.multipliers == 2
    assert "16'hxxxx" not in (tmp_path / NETLIST_VERILOG).read_text()


def test_a_netlist_that_is_still_broken_is_refused(tmp_path):
    with pytest.raises(ToolError, match=r"would be wrong: it breaks top\.\w+\.unknown"):
        synthesise(TWO_PRODUCTS.replace("a_times_b", "unknown"), "top", ICE40, tmp_path)
    assert not (tmp_path / NETLIST_VERILOG).exists()


def test_yosys_failing_in_the_check_leaves_its_log(tmp_path):
    with pytest.raises(ToolError, match=r"see .*kept\.log"):
        synthesise(TWO_PRODUCTS, "absent", ICE40, tmp_path, log=tmp_path / "kept.log")
    assert "ERROR" in (tmp_path / "kept.log").read_text()


@pytest.mark.parametrize(
    "case", ["fast taps=1 inputs=2 update=lms normalise=true", "tiny taps=2 complex=true"]
)
def test_sums_of_products_need_no_precaution(case, tmp_path):
    preset, *keys = case.split()
    assert not broken_in(load_design(preset, keys), tmp_path)


@pytest.mark.signoff
@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_needs_a_precaution(preset, tmp_path):
    assert not broken_in(reduced(load_design(preset), lanes=4), tmp_path)
