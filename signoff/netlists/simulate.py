"""The regression's scenarios on the netlists that FPGA synthesis makes of a core."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from ...common.process import workers as worker_pool
from ...common.progress import progress
from ...design import Design
from ...design.reduced import reduced, reduced_size
from ...hdl.export import to_verilog
from ...sim.scenarios import catalogue
from ...sim.scenarios.counts import COUNTER_REACH, not_reached
from ...sim.tools import Simulator, find_simulator
from ...synth.fpga.families import ECP5, ICE40, Family
from ...synth.fpga.synthesis import NETLIST_JSON, cell_models, synthesise
from ...synth.yosys import run_yosys
from .play import play_netlist
from .results import NetlistRun, NetlistsResult

MOST_LANES = 64
# With a longer pass than this, the scenarios are the quick ones.
_MOST_CLOCKS_PER_SAMPLE = 128


def simulate_netlists(
    design: Design,
    *,
    seed: int = 0,
    keep: Callable[[str], Path] | None = None,
    workers: int = 2,
    most_lanes: int = MOST_LANES,
    simulator: Simulator | None = None,
) -> NetlistsResult:
    """For ECP5 and iCE40. A design with more than `most_lanes` tap sections is reduced to that.

    `keep` gives the place for a netlist that fails. The default simulator is Verilator.
    """
    found = simulator or find_simulator("verilator")
    smaller = reduced(design, lanes=most_lanes)
    length = "normal" if smaller.timing.clocks_per_sample <= _MOST_CLOCKS_PER_SAMPLE else "quick"

    def simulate(family: Family) -> NetlistRun:
        if found is None:
            reason = "it needs Verilator: run `ssslms setup` to fetch it"
            return NetlistRun(family.target, family.title, not_run=reason)
        with progress(f"Simulating the {family.title} netlist"):
            netlist, cells = mapped_netlist(smaller, family)
            run = NetlistRun(family.target, family.title)
            scenarios = catalogue(smaller, seed, length)
            run = play_netlist(run, smaller, found, netlist, cells, cell_models(family), scenarios)
        if run.failure and keep:
            keep(f"netlist_{family.target}.v").write_text(netlist)
        return run

    with worker_pool(workers) as pool:
        runs = tuple(pool.map(simulate, (ECP5, ICE40)))
    return NetlistsResult(
        runs, reduced_size(design, smaller), not_reached(smaller, COUNTER_REACH[length])
    )


def mapped_netlist(design: Design, family: Family) -> tuple[str, dict[str, int]]:
    """What `ssslms synth` makes, as Verilog, and how many cells of each type it has."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        area = synthesise(to_verilog(design), design.name, family, folder)
        # With one net to a wire, a carry chain does not look like a loop to Verilator.
        script = [f"read_json {NETLIST_JSON}", f"select {design.name}", "splitnets"]
        run_yosys(
            [*script, "opt_clean -purge", "write_verilog -noattr -selected flat.v"], cwd=folder
        )
        return (folder / "flat.v").read_text(), dict(area.cells)
