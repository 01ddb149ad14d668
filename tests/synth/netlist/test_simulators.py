"""Mapping and both simulators, on circuits small enough to work out by hand."""

import numpy as np
import pytest
from ssslms.common.errors import ToolError
from ssslms.hdl.export import Verilog
from ssslms.hdl.export.hierarchy import VerilogModule
from ssslms.hdl.roles import Role
from ssslms.synth.cells.liberty import BUFFER_FANOUT
from ssslms.synth.cells.library import built_in
from ssslms.synth.cells.logic import Gate
from ssslms.synth.netlist.area import area
from ssslms.synth.netlist.assemble import GATE_FANOUT
from ssslms.synth.netlist.blocks import SHARED, Block
from ssslms.synth.netlist.glitches import GlitchSimulator
from ssslms.synth.netlist.mapping import synthesise
from ssslms.synth.netlist.netlist import ONE, Netlist
from ssslms.synth.netlist.simulator import Simulator, count_settled
from ssslms.synth.netlist.words import pack, transpose, unpack

CIRCUIT = """
module times(input signed [5:0] a, b, output signed [11:0] y); assign y = a * b; endmodule
module tap(input clk, input [5:0] a, b, output [11:0] y, output [5:0] same);
  reg [5:0] x_delayed;
  always @(posedge clk) x_delayed <= a;
  times filter_multiplier(x_delayed, b, y);
  assign same = b;
endmodule
module top(input clk, write, read, input [5:0] a, b, to, from, output [11:0] y, z,
           output [5:0] same, output reg [5:0] word, output one);
  tap tap_0(clk, a, b, y, same), tap_1(clk, b, 6'd3, z, );
  reg [5:0] words[0:39];
  always @(posedge clk) begin
    if (write) words[to] <= a;
    if (read) word <= words[from];
  end
  assign one = 1;
endmodule
"""


@pytest.fixture(scope="module")
def circuit():
    roles = {"x_delayed": Role.DELAY_LINE, "filter_multiplier": Role.FILTER_MULTIPLIER}
    taps = dict.fromkeys(["tap_0", "tap_1"], VerilogModule("tap", roles=roles))
    top = VerilogModule("top", instances=taps, roles=dict.fromkeys(taps, Role.TAP))
    return synthesise(Verilog(CIRCUIT, top))


def run_ports(netlist, inputs):
    """Each port's values, by its name, with a row a clock and a column a simulation."""
    words = np.hstack([pack(inputs[name], len(nets)) for name, nets in netlist.inputs.items()])
    return {
        name: unpack(Simulator(netlist).run(words, nets)) for name, nets in netlist.outputs.items()
    }


def test_words_pack_and_transpose():
    values = np.random.default_rng(0).integers(-512, 512, (37, 64))
    words = pack(values, 10)
    assert np.array_equal(unpack(words, signed=True), values)
    simulations = transpose(words, 5)
    for row, simulation, bit in np.ndindex(37, 5, 10):
        assert int(simulations[simulation, bit]) >> row & 1 == values[row, simulation] >> bit & 1


def test_each_simulation_computes_its_own_stimulus_with_its_own_ram(circuit):
    rng, clocks, simulations = np.random.default_rng(1), 140, np.arange(64)
    a, b = rng.integers(-32, 32, (2, clocks, 64))
    to, source = rng.integers(0, 40, (2, clocks, 64))
    write, read = rng.integers(0, 2, (2, clocks, 64))
    to[:40], write[:40], read[:40], read[40] = np.arange(40)[:, None], 1, 0, 1
    ports = {"a": a, "b": b, "to": to, "from": source, "write": write, "read": read}
    out = run_ports(circuit, ports)

    assert np.array_equal(out["y"][1:], a[:-1] * b[1:] % 4096)
    assert np.array_equal(out["z"][1:], b[:-1] * 3 % 4096)
    assert np.array_equal(out["same"], b % 64)
    assert out["one"].all()
    words, word = np.zeros((64, 40), int), np.zeros(64, int)
    for n in range(clocks - 1):
        word = np.where(read[n], words[simulations, source[n]], word)
        words[simulations, to[n]] = np.where(write[n], a[n] % 64, words[simulations, to[n]])
        assert n < 40 or np.array_equal(out["word"][n + 1], word)


def test_flip_flops_power_up_at_random(circuit):
    ports = dict.fromkeys(circuit.inputs, ((0,),)) | {"b": [[1]]}
    assert len(set(run_ports(circuit, ports)["y"][0])) > 16


def test_no_net_drives_more_than_its_limit(circuit):
    fanout = np.bincount([*circuit.fanin.ravel(), *circuit.flop_data], minlength=circuit.nets)
    is_buffer = np.r_[np.zeros(circuit.first_gate, bool), circuit.kinds == Gate.BUF]
    assert is_buffer.any()
    assert (fanout <= np.where(is_buffer, BUFFER_FANOUT, GATE_FANOUT))[ONE + 1 :].all()


def test_cells_are_counted_by_block_and_tap(circuit):
    size = area(circuit)
    assert size.gate_types["DFF"] == 12
    assert size.ram_bits == 240
    assert sum(size.cell_types.values()) == size.total.cells == circuit.cells
    assert sum(part.area_um2 for part in size.blocks.values()) == pytest.approx(size.total.area_um2)
    assert set(circuit.blocks[circuit.flops]) == {Block.delay_line}
    assert size.blocks["filter_multipliers"].cells > 0.9 * circuit.cells
    assert set(circuit.taps) == {SHARED, 0, 1}


def test_a_combinational_loop_is_refused():
    verilog = """
    module nand2(input a, b, output y); assign y = ~(a & b); endmodule
    module top(input s, r, output q); wire n; nand2 one(s, n, q), other(r, q, n); endmodule
    """
    with pytest.raises(ToolError, match="combinational loop"):
        synthesise(Verilog(verilog, VerilogModule("top")))


@pytest.mark.parametrize(("skew", "delay", "toggles"), [(5, 4, 2), (4, 4, 2), (3, 4, 0), (1, 1, 2)])
def test_a_pulse_passes_a_gate_only_if_it_lasts_the_gates_delay(skew, delay, toggles):
    """Net 4 is the input XOR a late copy of it, so it settles low whatever the input does."""
    netlist = Netlist(
        name="pulse",
        library=built_in(),
        inputs={"a": np.array([2], np.uint32)},
        outputs={},
        first_flop=3,
        flop_data=np.zeros(0, np.uint32),
        rams=(),
        first_gate=3,
        kinds=np.array([Gate.BUF, Gate.XOR2], np.uint8),
        fanin=np.array([[2, 2], [0, 3], [0, 0]], np.uint32),
        blocks=np.zeros(5, np.int8),
        taps=np.zeros(5, np.int32),
        scopes=(),
    )
    # Three changes in four clocks, and one after them that must not count.
    trace = np.array([0, 2**64 - 1, 0b010110], np.uint64)
    assert count_settled(netlist, trace[None], [4])[0].tolist() == [0, 0, 3, 3, 0]
    glitches = GlitchSimulator(netlist, np.array([1, 1, 1, skew, delay]))
    assert glitches.count(trace, 4).tolist() == [0, 0, 3, 3, 3 * toggles]
    assert glitches.longest_path == 1 + skew + delay
