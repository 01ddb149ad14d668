"""Fixed places for an ECP5 core's multipliers.

nextpnr places logic first and then finds each multiplier a free DSP block. When most blocks are
taken, that can be half the die from its tap, and the two wires then set the clock. With the
multipliers fixed in the order of the taps, each tap's logic gathers around its own pair.
"""

import json
import re
from pathlib import Path

from .nextpnr import run_nextpnr
from .parts import Part

_MULTIPLIER = "MULT18X18D"
# Four taps side by side share their first two levels of adders.
_STRIP = 8


def place_multipliers(part: Part, netlist: Path, module: str) -> bool:
    """Writes the places into the netlist. A core that leaves most blocks free needs none."""
    design = json.loads(netlist.read_bytes())
    cells = design["modules"][module]["cells"]
    names = [name for name, cell in cells.items() if cell["type"] == _MULTIPLIER]
    if not part.multipliers / 4 < len(names) <= part.multipliers:
        return False

    tap = {name: re.search(r"\btap_(\d+)\.", name) for name in names}
    in_taps = [name for _, name in sorted((int(m[1]), name) for name, m in tap.items() if m)]
    shared = [name for name in names if not tap[name]]
    sites = _sites(part, netlist.parent)
    columns = sorted({x for x, _ in sites})
    rows = sorted({y for _, y in sites})

    # The fewest middle columns that hold them all, in whole pairs.
    spare = (len(sites) - len(names) - len(shared) % 2) // len(rows) // 2 * 2
    columns = columns[spare // 4 * 2 :][: len(columns) - max(spare, 0)]
    path = []
    for strip, first in enumerate(range(0, len(columns), _STRIP)):
        for step, y in enumerate(rows[:: -1 if strip % 2 else 1]):
            across = columns[first : first + _STRIP][:: -1 if step % 2 else 1]
            path += [(x, y) for x in across if (x, y) in sites]

    # What all taps share goes in the middle, and takes whole pairs so as to split no tap's.
    middle = len(in_taps) // 4 * 2
    gap = len(shared) % 2 if len(path) > len(names) else 0
    order = [*in_taps[:middle], *shared, *[None] * gap, *in_taps[middle:]]
    for name, site in zip(order, path, strict=False):
        if name:
            cells[name]["attributes"]["BEL"] = sites[site]
    netlist.write_text(json.dumps(design), encoding="utf-8")
    return True


def _sites(part: Part, folder: Path) -> dict[tuple[int, int], str]:
    """Every multiplier site by column and row, found by having nextpnr fill them all."""
    cell = {"type": _MULTIPLIER, "port_directions": {}, "connections": {}}
    cells = {f"multiplier_{n}": cell for n in range(part.multipliers)}
    probe = {"modules": {"probe": {"attributes": {"top": 1}, "cells": cells}}}
    (folder / "probe.json").write_text(json.dumps(probe), encoding="utf-8")
    run_nextpnr(part, "probe.json", ["--no-route", "--write", "sites.json"], cwd=folder)
    found = re.finditer(r"X(\d+)/Y(\d+)/MULT18_\d", (folder / "sites.json").read_text("utf-8"))
    return {(int(site[1]), int(site[2])): site[0] for site in found}
