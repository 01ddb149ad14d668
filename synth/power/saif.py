"""Switching activity in SAIF, which ASIC and FPGA power tools read."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version

from ..netlist.netlist import CLOCK, ONE, Netlist
from ..netlist.verilog import net_names
from .estimate import NetActivity


def rtl_saif(netlist: Netlist, activity: NetActivity, clock_mhz: float) -> Iterator[str]:
    """Settled toggles of the registers and ports, by their names in the core's Verilog."""
    writer = _Writer(activity, clock_mhz, glitches=False)
    yield from writer.header(netlist.name)
    depth = 0
    for scope in netlist.scopes:
        yield ")\n" * (depth - len(scope.path))
        depth = len(scope.path) + 1
        yield f"(INSTANCE {_escaped(scope.path[-1] if scope.path else netlist.name)}\n"
        # A bit that synthesis removed is left for the tool to work out.
        bits = [
            (f"{name}[{bit}]" if len(nets) > 1 else name, net)
            for name, nets in scope.signals.items()
            for bit, net in enumerate(nets.tolist())
            if net > ONE
        ]
        yield from writer.nets(bits, clock=not scope.path)
    yield ")\n" * (depth + 1)


def gate_saif(netlist: Netlist, activity: NetActivity, clock_mhz: float) -> Iterator[str]:
    """All toggles, glitches included, of every net of `structural_verilog`."""
    writer, names = _Writer(activity, clock_mhz, glitches=True), net_names(netlist)
    yield from writer.header(netlist.name)
    yield f"(INSTANCE {netlist.name}\n"
    yield from writer.nets([(names[net], net) for net in range(ONE + 1, netlist.nets)], clock=True)
    yield ")\n)\n"


class _Writer:
    def __init__(self, activity: NetActivity, clock_mhz: float, *, glitches: bool) -> None:
        self._activity, self._period = activity, round(1e6 / clock_mhz)
        self._duration = activity.clocks * self._period
        self._toggles = activity.toggles + activity.glitches if glitches else activity.toggles

    def header(self, design: str) -> Iterable[str]:
        yield '(SAIFILE\n(SAIFVERSION "2.0")\n(DIRECTION "backward")\n'
        yield f'(DESIGN "{design}")\n(PROGRAM_NAME "ssslms")\n(VERSION "{version("ssslms")}")\n'
        yield f"(DIVIDER / )\n(TIMESCALE 1 ps)\n(DURATION {self._duration})\n"

    def nets(self, bits: list[tuple[str, int]], *, clock: bool) -> Iterator[str]:
        if not (bits or clock):
            return
        yield " (NET\n"
        if clock:
            yield self._net(CLOCK, self._duration // 2, 2 * self._activity.clocks)
        for name, net in bits:
            yield self._net(name, int(self._activity.highs[net]) * self._period, self._toggles[net])
        yield " )\n"

    def _net(self, name: str, high: int, toggles: int) -> str:
        return (
            f"  ({_escaped(name)} (T0 {self._duration - high}) (T1 {high}) (TX 0) (TC {toggles}))\n"
        )


def _escaped(name: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", name)
