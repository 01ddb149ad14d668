"""Fixed places for an ECP5 core's multipliers.

nextpnr places logic first and then finds each multiplier a free DSP block. When most blocks are
taken, that can be half the die from its tap, and the two wires then set the clock. With the
multipliers fixed in the order of the taps, each tap's logic gathers around its own pair.
"""

import json
import re
from pathlib import Path

from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from .nextpnr import run_nextpnr
from .parts import Part

SCRIPT = "floorplan.ys"
_MULTIPLIER = "MULT18X18D"
# Four taps side by side share their first two levels of adders.
_STRIP = 8


def place_multipliers(part: Part, netlist: Path, top: Place) -> bool:
    """Writes the places into the netlist, and into a `SCRIPT` beside it for the user's own design.

    A core that leaves most blocks free needs none.
    """
    design, module = json.loads(netlist.read_bytes()), top.module.name
    cells = design["modules"][module]["cells"]
    names = [name for name, cell in cells.items() if cell["type"] == _MULTIPLIER]
    if not part.multipliers / 4 < len(names) <= part.multipliers:
        return False

    taps = list(top.all(Role.TAP))
    tap = _tap_numbers(names, taps, top[Role.ADDER_TREE])
    in_taps = sorted(tap, key=lambda name: (tap[name], name))
    shared = [name for name in names if name not in tap]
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
    places = {name: sites[site] for name, site in zip(order, path, strict=False) if name}
    for name, site in places.items():
        cells[name]["attributes"]["BEL"] = site
    netlist.write_text(json.dumps(design), encoding="utf-8")
    owners = {name: taps[number].name for name, number in tap.items()}
    script = _script(part, module, [(owners.get(name), places[name]) for name in in_taps + shared])
    netlist.with_name(SCRIPT).write_text(script, encoding="utf-8")
    return True


def _tap_numbers(cells: list[str], taps: list[Place], tree: Place) -> dict[str, int]:
    """Yosys names a cell after a net beside it: one in its tap, or the term that leaves that."""
    terms = [port for port in tree.module.ports if port.name.startswith("term")]
    marks = {f"{tap.name}.": number for number, tap in enumerate(taps)}
    marks |= {f"{tree.name}.{term.name}_": number for number, term in enumerate(terms)}
    return {cell: number for cell in cells for mark, number in marks.items() if mark in cell}


def _script(part: Part, module: str, places: list[tuple[str | None, str]]) -> str:
    """Finds the core's multipliers by their source file, and a tap's by its instance path."""
    lines = [
        f"# Fixes the multipliers of {module}.v in an {part.name}, as `ssslms synth --route` did.",
        "# It is for one instance of the core, anywhere in a design. In Yosys:",
        "#   synth_ecp5 -top TOP -run :check",
        f"#   script {SCRIPT}",
        "#   synth_ecp5 -run check: -json TOP.json",
        f"select -set core t:{_MULTIPLIER} a:src=*{module}.v:* %i",
        f"select -assert-count {len(places)} @core",
    ]
    for tap, site in places:
        among = "@core" if tap is None else f"@core c:*{tap}.* %i"
        lines.append(f'setattr -set BEL "{site}" {among} a:BEL %d %R1')
    return "\n".join([*lines, "select -assert-none @core a:BEL %d", ""])


def _sites(part: Part, folder: Path) -> dict[tuple[int, int], str]:
    """Every multiplier site by column and row, found by having nextpnr fill them all."""
    cell = {"type": _MULTIPLIER, "port_directions": {}, "connections": {}}
    cells = {f"multiplier_{n}": cell for n in range(part.multipliers)}
    probe = {"modules": {"probe": {"attributes": {"top": 1}, "cells": cells}}}
    (folder / "probe.json").write_text(json.dumps(probe), encoding="utf-8")
    run_nextpnr(part, "probe.json", ["--no-route", "--write", "sites.json"], cwd=folder)
    found = re.finditer(r"X(\d+)/Y(\d+)/MULT18_\d", (folder / "sites.json").read_text("utf-8"))
    return {(int(site[1]), int(site[2])): site[0] for site in found}
