"""A core between registers, on three pins, so that any package can route it."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...design import Design
from ...design.interface import Port
from ...hdl.top import top_ports
from ..yosys import run_yosys
from .families import Family
from .synthesis import NETLIST_JSON, SOURCE

CORE = "core"
# With the bit before them, this many outputs fill a LUT.
_OUTPUTS_A_LUT = 3


def harness_flip_flops(design: Design) -> int:
    inputs, outputs = _widths(top_ports(design)[1:])
    return inputs + outputs + -(-outputs // _OUTPUTS_A_LUT)


def harness_verilog(top: str, clock: str, ports: Sequence[Port]) -> str:
    """A shift register drives every input. Every output is registered, then folded into one pin."""
    inputs, outputs = _widths(ports)
    digest = -(-outputs // _OUTPUTS_A_LUT)
    connections, taken = [f".{clock}(clk)"], {"in": 0, "out": 0}
    for port in ports:
        bus = "inputs" if port.direction == "in" else "results"
        connections.append(f".{port.name}({bus}[{taken[port.direction]} +: {port.width}])")
        taken[port.direction] += port.width
    thirds = (f"outputs[{part * digest} +: {digest}]" for part in range(_OUTPUTS_A_LUT))
    return f"""\
module {top}__harness (input wire clk, input wire serial_in, output wire serial_out);
  reg  [{inputs - 1}:0] inputs;
  wire [{outputs - 1}:0] results;
  reg  [{digest * _OUTPUTS_A_LUT - 1}:0] outputs;
  reg  [{digest - 1}:0] digest;
  {top} {CORE} ({", ".join(connections)});
  always @(posedge clk) begin
    inputs <= {{inputs, serial_in}};
    outputs <= results;
    digest <= (digest << 1) ^ {" ^ ".join(thirds)};
  end
  assign serial_out = digest[{digest - 1}];
endmodule
"""


def put_in_harness(top: str, family: Family, folder: Path, clock: str = "clk") -> str:
    """Names a netlist in `folder` that holds, cell for cell, the one that `synthesise` left there.

    The harness is synthesised around a black box, so neither can simplify the other.
    """
    core = json.loads((folder / NETLIST_JSON).read_bytes())["modules"][top]
    ports = [
        Port(name, "in" if port["direction"] == "input" else "out", len(port["bits"]))
        for name, port in core["ports"].items()
        if name != clock
    ]
    name = "harness.json"
    (folder / "harness.v").write_text(harness_verilog(top, clock, ports), encoding="utf-8")
    script = [
        f"read_verilog -lib {SOURCE}",
        "read_verilog harness.v",
        f"{family.command} -top {top}__harness -json {name}",
    ]
    run_yosys(script, cwd=folder)
    harness = json.loads((folder / name).read_bytes())
    del core["attributes"]["top"]
    harness["modules"][top] = core
    (folder / name).write_text(json.dumps(harness), encoding="utf-8")
    return name


def _widths(ports: Sequence[Port]) -> tuple[int, int]:
    inputs = sum(port.width for port in ports if port.direction == "in")
    return inputs, sum(port.width for port in ports) - inputs
