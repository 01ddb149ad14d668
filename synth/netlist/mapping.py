"""Verilog to standard cells with Yosys. Each module is mapped once, however often it is used."""

import json
import tempfile
from pathlib import Path

from ...hdl.export import Verilog
from ..cells.library import Library, built_in
from ..cells.logic import Gate
from ..yosys import run_yosys
from .assemble import assemble
from .flatten import flatten
from .netlist import Netlist

# A shallower memory is built from flip-flops, as it would be on a chip.
MIN_RAM_DEPTH = 32

# -hier carries constants and unused bits across modules without flattening them. ABC's script is
# the one, of a dozen tried with and without Booth's recoding, that gives the LMS core least energy.
_SCRIPT = """
read_verilog core.v
hierarchy -check -top {top}
proc -norom
setattr -unset init
memory_collect
opt -nosdff -nodffe -hier -fast
wreduce
opt -nosdff -hier -fine
wreduce
opt_clean
memory_dff
opt_clean
memory_map t:$mem_v2 r:SIZE<{depth} r:RD_CLK_ENABLE=1'b0 %u r:WR_PORTS=0 %u %i
read_verilog adder.v
{share_adders}
hierarchy -top {top}
alumacc
techmap
opt -nosdff -fast
dfflegalize -cell $_DFF_P_ x
abc -genlib cells.genlib -script +strash;&get,-n;&dch;&nf,-R,1000;&put
opt_clean
write_json netlist.json
"""

# The adders of a tree become instances of this, so that each level of it is mapped only once.
_ADDER = """
module {top}__any_adder (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  if (A_SIGNED) assign Y = $signed(A) + $signed(B);
  else assign Y = A + B;
endmodule
"""


def synthesise(
    verilog: Verilog,
    library: Library | None = None,
    *,
    log: Path | None = None,
    published_log: Path | None = None,
) -> Netlist:
    """The buffered netlist of the top module, whose one clock is `clk`, in `library`'s cells."""
    library, top = library or built_in(), verilog.top.name
    trees = verilog.adder_trees
    share_adders = "\n".join(f"chtype -map $add {top}__any_adder {tree}/t:$add" for tree in trees)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "core.v").write_text(verilog.text, encoding="utf-8")
        (folder / "adder.v").write_text(_ADDER.format(top=top))
        (folder / "cells.genlib").write_text(_genlib(library))
        script = _SCRIPT.format(top=top, depth=MIN_RAM_DEPTH, share_adders=share_adders)
        run_yosys(script, cwd=folder, log=log, published_log=published_log)
        modules = json.loads((folder / "netlist.json").read_bytes())["modules"]
    return assemble(flatten(modules, verilog.top), library)


def _genlib(library: Library) -> str:
    """What ABC needs of the library. The gates go by our names, so no text of a user's gets in."""
    lines = ["GATE ZERO 0 Y=CONST0;", "GATE ONE 0 Y=CONST1;"]
    unit = library.gates[Gate.NAND2].area or 1
    for gate, cell in library.gates.items():
        delay = float(cell.delay.at(library.typical_slew, 2 * cell.inputs[0].capacitance))
        ticks = delay / library.tick
        lines.append(
            f"GATE {gate.name} {cell.area / unit:.3f} Y={gate.function}; "
            f"PIN * UNKNOWN 1 999 {ticks:.2f} 0 {ticks:.2f} 0"
        )
    return "\n".join(lines) + "\n"
