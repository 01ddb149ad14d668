"""Cell counts and area."""

import numpy as np
from numpy.typing import NDArray

from ..cells.logic import Gate
from .blocks import SHARED, Block
from .costs import Costs, net_costs
from .glitches import GlitchSimulator
from .netlist import Netlist
from .results import Area, Size


def area(netlist: Netlist, costs: Costs | None = None) -> Area:
    costs, library = costs or net_costs(netlist), netlist.library
    is_cell = np.arange(netlist.nets) >= netlist.first_gate
    is_cell[netlist.flops] = True

    def size(nets: NDArray[np.bool_], copies: int = 1) -> Size:
        cells = int((nets & is_cell).sum())
        return Size(cells / copies if copies > 1 else cells, float(costs.area[nets].sum()) / copies)

    counts = np.bincount(netlist.kinds, minlength=len(Gate))
    used = [(gate.name, cell.name, int(counts[gate])) for gate, cell in library.gates.items()]
    used = [row for row in [*used, ("DFF", library.flop.name, len(netlist.flop_data))] if row[2]]
    blocks = {block.name: size(netlist.blocks == block) for block in Block}
    path = GlitchSimulator(netlist, costs.ticks(library.tick)).longest_path * library.tick
    return Area(
        library=library.name,
        total=size(is_cell),
        cell_types={cell: count for _, cell, count in used},
        gate_types={gate: count for gate, _, count in used},
        blocks={name: part for name, part in blocks.items() if part.cells},
        per_tap=size(netlist.taps != SHARED, max(int(netlist.taps.max()) + 1, 1)),
        ram_bits=sum(ram.depth * ram.width for ram in netlist.rams),
        longest_path_ns=path,
    )
