"""Plays scenarios to one netlist, on the regression's own harness."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import jinja2

from ...design import Design
from ...signals.scenario import Scenario
from ...sim.harness import Harness
from ...sim.tools import Simulator
from .results import NetlistRun

STAND_INS = ("MULT18X18D", "DP16KD")
# Icarus cannot read the default port values in the iCE40 models, and Yosys connects every input.
_DEFINES = ("NO_ICE40_DEFAULT_ASSIGNMENTS", "NO_INCLUDES")
# A netlist of cells runs far slower than the harness expects of a core.
_TIMEOUT = 3600


def play_netlist(
    run: NetlistRun,
    design: Design,
    simulator: Simulator,
    netlist: str,
    cells: Mapping[str, int],
    models: Path,
    scenarios: Sequence[Scenario],
) -> NetlistRun:
    """`run` with its outcome. `models` holds Yosys's models of `cells`. It stops at a failure."""
    stand_ins = tuple(cell for cell in STAND_INS if cell in cells)
    run = replace(run, cells=sum(cells.values()), stand_ins=stand_ins)
    shipped = "".join(path.read_text() for path in (models, *models.parent.glob("*_sim.vh")))
    modelled = {*re.findall(r"^module (\w+)", shipped, re.M), *STAND_INS}
    if missing := sorted(cells.keys() - modelled):
        return replace(run, not_run=f"Yosys ships no model of {' or '.join(missing)}")

    with tempfile.TemporaryDirectory() as scratch:
        core = Path(scratch, "netlist.v")
        core.write_text(_with_stand_ins(netlist) if stand_ins else netlist)
        with Harness(design, simulator, [core, models], defines=_DEFINES, brief=True) as harness:
            for scenario in scenarios:
                outcome = harness.play(harness.prepare(scenario), timeout=_TIMEOUT)
                run = replace(
                    run, scenarios=run.scenarios + 1, samples=run.samples + outcome.samples
                )
                if outcome.failure:
                    return replace(run, failure=f"{scenario.name}: {outcome.failure}")
    return run


def _with_stand_ins(netlist: str) -> str:
    text = Path(__file__).with_name("stand_ins.v.j2").read_text()
    renamed = re.sub(rf"^( *)({'|'.join(STAND_INS)}) ", r"\1\2_stand_in ", netlist, flags=re.M)
    return renamed + jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True).render()
