"""Place and route, and the clock that the core then reaches."""

import json
from pathlib import Path
from typing import Any

from ...common.errors import ToolError
from ...design import Design
from ...hdl.export import export
from .floorplan import SCRIPT, place_multipliers
from .harness import CORE, put_in_harness
from .ice40_dsp import LIMIT_MHZ, Dsp
from .nextpnr import run_nextpnr
from .parts import Part
from .path_names import Names
from .results import Route
from .synthesis import NETLIST_JSON
from .timing import Step, read_sdf

SDF = "delays.sdf"


def route(
    design: Design,
    part: Part,
    folder: Path,
    *,
    seed: int = 1,
    log: Path | None = None,
    published_log: Path | None = None,
) -> Route:
    """Routes the netlist that `synthesise` left in `folder`."""
    core = json.loads((folder / NETLIST_JSON).read_bytes())["modules"][design.name]
    dsps = ice40_dsps(core, f"{CORE}.")
    options = [*routing_options(seed), *["--sdf", SDF] * bool(dsps)]
    netlist = put_in_harness(design.name, part.family, folder)
    verilog = export(design)
    placed = place_multipliers(part, folder / netlist, verilog.place())
    report = run_nextpnr(part, netlist, options, cwd=folder, log=log, published_log=published_log)

    steps, notes = _reported_path(report), []
    if placed:
        notes.append(
            "This Fmax rests on fixed places for the multipliers, in the order of the taps. "
            f"{SCRIPT} gives them the same in your own design."
        )
    if dsps:
        steps = path_with_dsps(folder / SDF, dsps)
    path = Names(core, verilog).describe(steps)
    fmax = min(1000 / path.delay_ns, reported_mhz(report))
    if dsps:
        registered = sum(dsp.registered for dsp in dsps.values())
        notes.append(
            "nextpnr leaves out the delay inside iCE40 DSP blocks, so its log may show more. This "
            f"Fmax counts that delay; {registered} of the {len(dsps)} blocks have their own input "
            "and output registers in use."
        )
        if fmax > LIMIT_MHZ:
            notes.append(f"The data sheet limits those blocks to {LIMIT_MHZ:.0f} MHz.")
            fmax = LIMIT_MHZ
    return Route(fmax, fmax * 1e6 / design.timing.sample_period, path, seed, tuple(notes))


def routing_options(seed: int) -> list[str]:
    return ["--seed", str(seed), "--timing-allow-fail"]


def reported_mhz(report: dict[str, Any]) -> float:
    return report["fmax"][_clock(report)]["achieved"]


def ice40_dsps(module: dict[str, Any], prefix: str = "") -> dict[str, Dsp]:
    """The DSP blocks of a Yosys module, by the names that they take once placed."""
    return {
        f"{prefix}{name}_DSP": Dsp(cell["parameters"])
        for name, cell in module["cells"].items()
        if cell["type"] == "SB_MAC16"
    }


def path_with_dsps(sdf: Path, dsps: dict[str, Dsp]) -> list[Step]:
    """The longest path of a routed iCE40 design, with the delay inside its DSP blocks."""
    delays = read_sdf(sdf.read_text(encoding="utf-8"))
    if missing := dsps.keys() - {cell for cell, _ in delays.launches}:
        raise ToolError(f"nextpnr gave no timing for the DSP block {min(missing)}")
    for cell, dsp in dsps.items():
        dsp.add_delays(delays, cell)
    return delays.longest_path()


def _clock(report: dict[str, Any]) -> str:
    # nextpnr takes the grounded clock pin of an unregistered iCE40 DSP block for a second clock.
    return next(name for name in report["fmax"] if "PACKER" not in name)


def _reported_path(report: dict[str, Any]) -> list[Step]:
    edge = f"posedge {_clock(report)}"
    path = next(p for p in report["critical_paths"] if p["from"] == p["to"] == edge)["path"]
    wire_kinds = ("routing", "clk-skew", "clk-to-clk")
    steps = [Step(None if s["type"] in wire_kinds else s["to"]["cell"], s["delay"]) for s in path]
    # Skew comes first in the report, but a path is named after its first and last cells.
    first = next(place for place, step in enumerate(steps) if step.cell)
    return [steps[first], *steps[:first], *steps[first + 1 :]]
