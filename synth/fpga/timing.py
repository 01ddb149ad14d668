"""The longest path of a routed design, from the delays in nextpnr's SDF file."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

Pin = tuple[str, str]
"""A cell's name and a port's."""

_CLOCKS = ("CLK", "RCLK", "WCLK")
_DELAY = r"\(-?[\d.]+:-?[\d.]+:(-?[\d.]+)\)"
_ENTRY = re.compile(
    rf"\(INSTANCE (\S*)\)|\(INTERCONNECT (\S+)/(\S+) (\S+)/(\S+) {_DELAY}"
    rf"|\(IOPATH (\S+) (\S+) {_DELAY}|\(SETUPHOLD \(posedge (\S+)\) \(\w+ \S+\) {_DELAY}"
)


@dataclass(frozen=True)
class Step:
    """Part of a path: through `cell`, or with no cell along a wire."""

    cell: str | None
    ns: float


@dataclass
class Delays:
    """In nanoseconds. The one clock is global, and reaches all registers at once."""

    launches: dict[Pin, float] = field(default_factory=dict)
    """From the clock to a registered output."""
    arcs: dict[Pin, dict[Pin, float]] = field(default_factory=lambda: defaultdict(dict))
    """To each pin, from those that it follows."""
    setups: dict[Pin, float] = field(default_factory=dict)
    wires: set[tuple[Pin, Pin]] = field(default_factory=set)

    def longest_path(self) -> list[Step]:
        arrival, before = dict(self.launches), {}
        for pin in TopologicalSorter(self.arcs).static_order():
            for source, delay in self.arcs.get(pin, {}).items():
                if source in arrival and arrival[source] + delay > arrival.get(pin, -1):
                    arrival[pin], before[pin] = arrival[source] + delay, source
        ends = (pin for pin in self.setups if pin in arrival)
        pin = max(ends, key=lambda end: arrival[end] + self.setups[end])
        steps = [Step(pin[0], self.setups[pin])]
        while pin in before:
            source = before[pin]
            cell = None if (source, pin) in self.wires else pin[0]
            steps.append(Step(cell, self.arcs[pin][source]))
            pin = source
        return [Step(pin[0], self.launches[pin]), *reversed(steps)]


def read_sdf(text: str) -> Delays:
    delays, cell = Delays(), ""
    for match in _ENTRY.finditer(text.replace("\\", "")):
        *names, last = (group for group in match.groups() if group is not None)
        if not names:
            cell = last
            continue
        ns = float(last) / 1000
        if len(names) == 4:
            source, sink = (names[0], names[1]), (names[2], names[3])
            delays.arcs[sink][source] = ns
            delays.wires.add((source, sink))
        elif len(names) == 1:
            delays.setups[cell, names[0]] = ns
        elif names[0] in _CLOCKS:
            delays.launches[cell, names[1]] = ns
        else:
            delays.arcs[cell, names[1]][cell, names[0]] = ns
    return delays
