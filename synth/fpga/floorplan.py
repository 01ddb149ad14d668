"""Fixed places for an ECP5 core's multipliers.

nextpnr places logic first and then finds each multiplier a free DSP block. When most blocks are
taken, that can be half the die from its tap, and the two wires then set the clock. With the
multipliers fixed in the order of the taps, each tap's logic gathers around its own.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from .nextpnr import run_nextpnr
from .parts import Part

SCRIPT = "floorplan.ys"
_MULTIPLIER = "MULT18X18D"
# Four real taps side by side share their first two levels of adders.
_STRIP = 8

Site = tuple[int, int]
"""A column and a row."""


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
    tap = _tap_numbers(design["modules"][module], names, taps)
    in_taps = sorted(tap, key=lambda name: (tap[name], name))
    shared = [name for name in names if name not in tap]
    sites = _sites(part, netlist.parent)
    each = max(len(in_taps) // len(taps), 1)

    # What all taps share goes in the middle, and splits no tap's row where there is room for that.
    middle = len(taps) // 2 * each
    gap = -len(shared) % each
    gap *= len(names) + gap <= len(sites)
    order = [*in_taps[:middle], *shared, *[None] * gap, *in_taps[middle:]]
    path = _snake(sites.keys(), len(order), strip=max(_STRIP // each, 1) * each)
    places = {name: sites[site] for name, site in zip(order, path, strict=False) if name}
    for name, site in places.items():
        cells[name]["attributes"]["BEL"] = site
    netlist.write_text(json.dumps(design), encoding="utf-8")
    owners = {name: taps[number].name for name, number in tap.items()}
    script = _script(part, module, [(owners.get(name), places[name]) for name in in_taps + shared])
    netlist.with_name(SCRIPT).write_text(script, encoding="utf-8")
    return True


def _snake(sites: Collection[Site], count: int, strip: int) -> list[Site]:
    """Through the fewest middle columns that hold `count`, so many columns at a time."""
    columns = sorted({x for x, _ in sites})
    rows = sorted({y for _, y in sites})
    # Sites come in pairs.
    spare = (len(sites) - count) // len(rows) // 2 * 2
    columns = columns[spare // 4 * 2 :][: len(columns) - spare]
    path = []
    for number, first in enumerate(range(0, len(columns), strip)):
        for step, y in enumerate(rows[:: -1 if number % 2 else 1]):
            across = columns[first : first + strip][:: -1 if step % 2 else 1]
            path += [(x, y) for x in across if (x, y) in sites]
    return path


def _tap_numbers(module: dict[str, Any], cells: list[str], taps: list[Place]) -> dict[str, int]:
    """Yosys names a cell after any net beside it, so go by the signal that its product reaches."""
    numbers = {" ".join(tap.path): number for number, tap in enumerate(taps)}
    owners: dict[int, int | None] = {}
    for net in module["netnames"].values():
        if path := net["attributes"].get("hdlname"):
            number = numbers.get(" ".join(path.split()[: len(taps[0].path)]))
            owners |= {bit: number for bit in net["bits"] if owners.get(bit) is None}
    readers = defaultdict(list)
    for cell in module["cells"].values():
        for bit in _bits(cell, "input"):
            readers[bit].append(cell)

    found = {}
    for name in cells:
        # The parts of a wide product have no names until they are added up.
        bits = set(_bits(module["cells"][name], "output"))
        while bits and not bits & owners.keys():
            bits = {out for bit in bits for cell in readers[bit] for out in _bits(cell, "output")}
        if own := {number for bit in bits if (number := owners.get(bit)) is not None}:
            found[name] = min(own)
    return found


def _bits(cell: dict[str, Any], direction: str) -> list[int]:
    ports = (port for port, way in cell["port_directions"].items() if way == direction)
    return [bit for port in ports for bit in cell["connections"].get(port, [])]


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


def _sites(part: Part, folder: Path) -> dict[Site, str]:
    """Every multiplier site by column and row, found by having nextpnr fill them all."""
    cell = {"type": _MULTIPLIER, "port_directions": {}, "connections": {}}
    cells = {f"multiplier_{n}": cell for n in range(part.multipliers)}
    probe = {"modules": {"probe": {"attributes": {"top": 1}, "cells": cells}}}
    (folder / "probe.json").write_text(json.dumps(probe), encoding="utf-8")
    run_nextpnr(part, "probe.json", ["--no-route", "--write", "sites.json"], cwd=folder)
    found = re.finditer(r"X(\d+)/Y(\d+)/MULT18_\d", (folder / "sites.json").read_text("utf-8"))
    return {(int(site[1]), int(site[2])): site[0] for site in found}
