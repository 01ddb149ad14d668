"""What each net costs: its driver's area and leakage, its delay, and the energy of a toggle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..cells.library import Cell, Reals
from .netlist import ONE, Netlist, Nets

# An output's slew depends only weakly on its inputs', so a few passes settle them all.
_SLEW_PASSES = 3


@dataclass(frozen=True, eq=False)
class Costs:
    """One figure for each net, in µm², nW, ns and pJ. Nets have pins on them, but no wire."""

    area: Reals
    leakage: Reals
    delay: Reals
    switching: Reals
    """½CV² for one toggle."""
    internal: Reals
    """Inside the net's driver and the cells that it feeds, for one toggle."""
    clock: Reals
    """At the clock pin of the net's flip-flop, if it has one, for one whole clock."""

    def ticks(self, tick: float) -> NDArray[np.int32]:
        return np.maximum(np.rint(self.delay / tick), 1).astype(np.int32)


def cell_groups(netlist: Netlist) -> Iterator[tuple[Cell, NDArray[np.intp], Nets]]:
    """Each cell in use, the nets that its instances drive, and those on their pins, a row a pin."""
    for gate, cell in netlist.library.gates.items():
        if len(gates := np.flatnonzero(netlist.kinds == gate)):
            yield cell, netlist.first_gate + gates, netlist.fanin[: len(cell.inputs), gates]
    if len(netlist.flop_data):
        yield netlist.library.flop, np.r_[netlist.flops], netlist.flop_data[None]


def net_costs(netlist: Netlist) -> Costs:
    library, flop = netlist.library, netlist.library.flop
    groups = list(cell_groups(netlist))
    area, leakage, load, internal, clock = np.zeros((5, netlist.nets))
    for cell, driven, fanin in groups:
        area[driven], leakage[driven] = cell.area, cell.leakage
        for pin, nets in zip(cell.inputs, fanin, strict=False):
            load += pin.capacitance * np.bincount(nets, minlength=netlist.nets)
    load[: ONE + 1] = 0

    edge = library.typical_slew
    slew = np.full(netlist.nets, edge)

    def input_slew(cell: Cell, fanin: Nets) -> Reals | float:
        return edge if cell is flop else slew[fanin].mean(axis=0)

    for _ in range(_SLEW_PASSES):
        for cell, driven, fanin in groups:
            slew[driven] = cell.slew.at(input_slew(cell, fanin), load[driven])

    # Ports and RAMs are timed as if a flip-flop drove them.
    delay = flop.delay.at(edge, np.where(area > 0, 0, load))
    for cell, driven, fanin in groups:
        cause = input_slew(cell, fanin)
        delay[driven] = cell.delay.at(cause, load[driven])
        internal[driven] += cell.energy.at(cause, load[driven])
        for pin, nets in zip(cell.inputs, fanin, strict=False):
            if pin.energy.values.any():
                internal += np.bincount(nets, pin.energy.at(slew[nets], 0), netlist.nets)

    half_v_squared = library.voltage**2 / 2
    clock_pin = flop.inputs[1]
    clock[netlist.flops] = 2 * (
        clock_pin.energy.at(edge, 0) + clock_pin.capacitance * half_v_squared
    )
    return Costs(area, leakage, delay, load * half_v_squared, internal, clock)
