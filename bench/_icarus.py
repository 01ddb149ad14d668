"""The same gate netlist under Icarus and under our own simulators, each counting toggles."""

import re
import resource
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from ssslms.design import Design
from ssslms.hdl.top import top_ports
from ssslms.jobs import job_of
from ssslms.sim.tools import Simulator as Tool
from ssslms.synth.netlist.glitches import GlitchSimulator
from ssslms.synth.netlist.netlist import ONE, Netlist
from ssslms.synth.netlist.simulator import CLOCKS_PER_WORD, Simulator, count_settled
from ssslms.synth.netlist.verilog import net_names, structural_verilog
from ssslms.synth.netlist.words import Words, pack, transpose

Counts = NDArray[np.int64]


def filter_inputs(design: Design, netlist: Netlist, clocks: int, stimuli: int = 1) -> Words:
    """A clock of reset, and then PAM-5 on every clock."""
    signals, field = job_of(design).power_stimuli(clocks, stimuli), design.interface.field_bits
    ports = {port.name: np.full((clocks, 1), port.default) for port in top_ports(design)}
    ports["rst"][0], ports["s_axis_tvalid"][:] = 1, 1
    ports["s_axis_tdata"] = (signals.x[..., 0] % 2**field | signals.d << field).T
    return np.hstack([pack(ports[name], len(nets)) for name, nets in netlist.inputs.items()])


def own_toggles(
    netlist: Netlist, inputs: Words, delays: NDArray[np.int32] | None = None, stimuli: int = 1
) -> Counts:
    """For each stimulus and net, from flip-flops at zero. The first clock only sets the start."""
    rows = Simulator(netlist, seed=None).run(inputs, np.arange(netlist.first_gate, dtype=np.uint32))
    pieces = [rows[n : n + CLOCKS_PER_WORD + 1] for n in range(0, len(rows) - 1, CLOCKS_PER_WORD)]
    traces = np.stack([transpose(piece, stimuli) for piece in pieces], axis=1)
    clocks = [len(piece) - 1 for piece in pieces]
    if delays is None:
        return np.array([count_settled(netlist, trace, clocks)[0] for trace in traces])
    count = GlitchSimulator(netlist, delays).count
    return np.array([np.sum(list(map(count, trace, clocks)), axis=0) for trace in traces])


class Icarus:
    """Compiles the first stimulus of `inputs`. Delays are in ticks, as is `period`."""

    def __init__(
        self,
        tool: Tool,
        folder: Path,
        netlist: Netlist,
        inputs: Words,
        delays: NDArray[np.int32] | None = None,
        period: int = 2,
    ) -> None:
        self._tool, self._folder, self._netlist, self._period = tool, folder, netlist, period
        self._clocks = len(inputs) - 1
        rows = ("".join(map(str, row[::-1] & 1)) + "\n" for row in inputs)
        (folder / "inputs.txt").write_text("".join(rows))
        lines = [
            *_cell_models(netlist, timed=delays is not None),
            *structural_verilog(netlist),
            *_testbench(netlist, inputs.shape, delays, period),
        ]
        (folder / "all.v").write_text("".join(lines))
        self._call("iverilog", "-o", "all.vvp", "all.v")

    def seconds(self, clocks: int) -> float:
        """CPU time to load the netlist and run so many clocks, with nothing counted."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self._call("vvp", "all.vvp", f"+clocks={clocks}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def toggles(self) -> Counts:
        """Each net's changes in Icarus's dump, which has one value for each step of time."""
        self._call("vvp", "all.vvp", f"+clocks={self._clocks}", "+dump")
        head, _, body = (self._folder / "all.vcd").read_text().partition("$enddefinitions")
        net_of = {name: net for net, name in enumerate(net_names(self._netlist))}
        nets_of: dict[str, list[list[int]]] = {}
        for width, code, name in re.findall(r"\$var \w+ (\d+) (\S+) (\S+)", head):
            bits = [f"{name}[{n}]" for n in range(int(width))] if width != "1" else [name]
            if bits[0] in net_of:
                nets_of.setdefault(code, []).append([net_of[bit] for bit in bits])

        counts, values = np.zeros(self._netlist.nets, np.int64), {}
        for bit, vector, code in re.findall(r"^(?:([01xz])|b(\S+) )(\S+)$", body, re.MULTILINE):
            value = int(bit or vector, 2)
            changed, values[code] = value ^ values.get(code, value), value
            for nets in nets_of.get(code, ()):
                for place, net in enumerate(nets):
                    counts[net] += changed >> place & 1
        seen = {net for code in values for nets in nets_of.get(code, ()) for net in nets}
        if seen != set(range(ONE + 1, self._netlist.nets)):
            raise RuntimeError("Icarus's dump does not have every net")
        return counts

    def _call(self, *command: str) -> None:
        subprocess.run(
            command, cwd=self._folder, env=self._tool.env, check=True, capture_output=True
        )


def _cell_models(netlist: Netlist, *, timed: bool) -> Iterator[str]:
    for gate, cell in netlist.library.gates.items():
        pins = dict(zip(gate.pins, (pin.name for pin in cell.inputs), strict=True))
        function = gate.function.translate(str.maketrans({"*": "&", "+": "|", "!": "~", **pins}))
        yield f"module {cell.name}(input {', '.join(pins.values())}, output {cell.output});\n"
        if timed:
            # #0 lets inputs that change together all arrive, so that no pulse has zero width.
            yield f"  parameter DELAY = 1; wire now = {function}; reg wanted;\n"
            yield "  always begin #0 wanted = now; @(now); end\n"
            yield f"  assign #DELAY {cell.output} = wanted;\nendmodule\n"
        else:
            yield f"  assign {cell.output} = {function};\nendmodule\n"
    flop = netlist.library.flop
    data, clock = (pin.name for pin in flop.inputs)
    yield f"module {flop.name}(input {', '.join([data, clock, *flop.ties])}, "
    yield f"output reg {flop.output} = 0);\n  parameter DELAY = 0;\n"
    yield f"  always @(posedge {clock}) {flop.output} <= #DELAY {data};\nendmodule\n"


def _testbench(
    netlist: Netlist, shape: tuple[int, ...], delays: NDArray[np.int32] | None, period: int
) -> Iterator[str]:
    rows, bits = shape
    yield f"module bench;\n  reg clk = 0; reg [{bits - 1}:0] rows[0:{rows - 1}], row;\n"
    yield f"  wire [{bits - 1}:0] pins; integer n, clocks;\n"
    for bit in range(bits):
        delay = "" if delays is None else f"#{delays[ONE + 1 + bit]} "
        yield f"  assign {delay}pins[{bit}] = row[{bit}];\n"
    ports = [f".{p}(pins[{n[-1] - ONE - 1}:{n[0] - ONE - 1}])" for p, n in netlist.inputs.items()]
    yield f"  {netlist.name} core(.clk(clk), {', '.join(ports)});\n"
    if delays is not None:
        for net in range(netlist.first_flop, netlist.nets):
            yield f"  defparam core.g{net}.DELAY = {delays[net]};\n"
    yield f"""  initial begin
    $readmemb("inputs.txt", rows);
    if (!$value$plusargs("clocks=%d", clocks)) $stop;
    row = rows[0];
    #{period} if ($test$plusargs("dump")) begin $dumpfile("all.vcd"); $dumpvars(1, core); end
    for (n = 1; n <= clocks; n = n + 1) begin
      #1 clk = 1; row <= rows[n];
      #{period - 1} clk = 0;
    end
  end
endmodule
"""
