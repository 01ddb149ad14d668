"""Each of the harness's checks can fail: a shell round a right core breaks one rule at a time."""

import re

import pytest
from ssslms.design import Design
from ssslms.hdl.export import to_verilog
from ssslms.hdl.top import top_ports
from ssslms.sim.harness import Harness
from ssslms.sim.scenarios import catalogue
from ssslms.sim.verdict import read_verdict

PLAIN, BANKED = Design(taps=2), Design(taps=2, registers=True)
FOLDED = Design(taps=2, architecture="folded")

# The port, what drives it (`own` is the core's output, `late` that a clock later), the complaint.
FAULTS = [
    (PLAIN, "m_axis_tdata", "own ^ (own[15:0] == 5)", "y expected 5, got 4"),
    (PLAIN, "m_axis_tdata", "own & 32'h0fffffff", r"e expected -\d+, got \d+"),
    (PLAIN, "m_axis_tdata", "m_axis_tvalid ? own : 'bx", "no output may be X"),
    (PLAIN, "m_axis_tdata", "stalled ? 0 : own", "must hold while the output is stalled"),
    (PLAIN, "m_axis_tlast", "0", "m_axis_tlast expected 1, got 0"),
    (PLAIN, "m_axis_tvalid", "own && late", "the latency is 3"),
    (PLAIN, "m_axis_tvalid", "own || late && !busy", "every result has been given"),
    (PLAIN, "m_axis_tvalid", "own && m_axis_tready", "follows an input within the clock"),
    (PLAIN, "s_axis_tready", "own && late", "reset_clocks is 2"),
    (PLAIN, "s_axis_tready", "own && !m_axis_tvalid", "clocks_per_sample is 1"),
    (FOLDED, "s_axis_tready", "!busy", "clocks_per_sample is"),
    (PLAIN, "busy", "own || late", "busy expected 0, got 1"),
    (PLAIN, "saturated", "own & 7", r"saturated\[3\] expected 1, got 0 \(the weight flag"),
    (PLAIN, "saturated", "own & ~late", "the flags are sticky"),
    (PLAIN, "weight_rdata", "own & ~1", r"weight\[\d\] expected"),
    (PLAIN, "weight_rdata", "m_axis_tvalid ? 0 : own", "must hold until the next read"),
    (PLAIN, "freeze", "late", "expected"),
    (PLAIN, "rst", "own && !m_axis_tvalid", "expected"),
    (BANKED, "s_axil_rdata", "own & 32'hffff", "expected"),
    (BANKED, "s_axil_bresp", "0", "s_axil_bresp at byte address 0x"),
    (BANKED, "s_axil_bvalid", "0", "never answered"),
    (BANKED, "s_axil_rready", "1", "must hold until it is taken"),
    (BANKED, "s_axil_wstrb", "15", "expected"),
]


def shell(design, faulty, driver):
    ports = top_ports(design)
    (port,) = (port for port in ports if port.name == faulty)
    declared = ", ".join(f"{p.direction}put [{p.width - 1}:0] {p.name}" for p in ports)
    inner = {faulty: "own" if port.direction == "out" else "changed"}
    wiring = ", ".join(f".{p.name}({inner.get(p.name, p.name)})" for p in ports)
    return f"""{to_verilog(design.replace(name="inner"))}
module ssslms ({declared});
  wire [{port.width - 1}:0] own, changed;
  reg [{port.width - 1}:0] late = 0;
  reg stalled = 0;
  always @(posedge clk) {{late, stalled}} <= {{own, m_axis_tvalid && !m_axis_tready}};
  assign changed = {driver};
  assign {f"{faulty} = changed" if port.direction == "out" else f"own = {faulty}"};
  inner inner ({wiring});
endmodule
"""


def failures(design, verilog, simulator, tmp_path):
    (tmp_path / "core.v").write_text(verilog)
    with Harness(design, simulator, [tmp_path / "core.v"], brief=True) as harness:
        for scenario in catalogue(design, length="quick"):
            plusargs = harness.power_up_plusargs(0) if scenario.power_up else []
            if failure := harness.play(harness.prepare(scenario), plusargs).failure:
                yield scenario.name, failure


def test_the_shell_itself_is_harmless(simulator, tmp_path):
    assert not list(failures(PLAIN, shell(PLAIN, "busy", "own"), simulator("icarus"), tmp_path))


@pytest.mark.parametrize(("design", "port", "driver", "complaint"), FAULTS)
def test_a_broken_rule_is_named(design, port, driver, complaint, simulator, tmp_path):
    found = failures(design, shell(design, port, driver), simulator("icarus"), tmp_path)
    assert any(re.match(rf"sample \d+, clock \d+: .*{complaint}", text) for _, text in found)


def test_a_restart_must_outrank_an_access_at_any_address(simulator, tmp_path):
    sound = to_verilog(FOLDED)
    verilog = sound.replace(
        "(~restart) & (weight_load | weight_read)", "(weight_load | weight_read)"
    )
    assert verilog != sound and next(failures(FOLDED, verilog, simulator("icarus"), tmp_path), None)


def test_the_meter_is_held_to_its_model(simulator, tmp_path):
    verilog = to_verilog(BANKED).replace("|within_6[1:0]", "within_6[1]")
    _, text = next(failures(BANKED, verilog, simulator("icarus"), tmp_path))
    assert re.search("the register at byte address 0x0*4[08] expected", text)


@pytest.mark.parametrize("name", ["icarus", "verilator"])
def test_only_the_power_up_test_sees_a_reliance_on_power_up_values(name, simulator, tmp_path):
    never = "  reg never;\n  initial begin\n    never = 1'b0;\n  end\n"
    verilog = shell(PLAIN, "m_axis_tlast", "own || never")
    verilog = verilog.replace("  reg stalled = 0;\n", f"{never}  reg stalled = 0;\n")
    assert list(dict(failures(PLAIN, verilog, simulator(name), tmp_path))) == ["power_up"]


def test_a_core_of_another_design_is_called_that(simulator, tmp_path):
    other = to_verilog(PLAIN.replace(guard_bits=1))
    _, text = next(failures(PLAIN, other, simulator("icarus"), tmp_path))
    assert "the width of weight_wdata expected 16, got 17" in text


@pytest.mark.parametrize("line", [None, "", "pass|10|10|50|0", "pass|9|9|50|0\n"])
def test_a_missing_cut_or_short_verdict_is_no_pass(line, tmp_path):
    if line is not None:
        (tmp_path / "verdict").write_text(line)
    assert not read_verdict(tmp_path / "verdict", 10).passed
