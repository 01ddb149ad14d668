"""The regression: which tests there are, which simulator suits them, and running them."""

import difflib
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..common.errors import InputError, ToolError
from ..common.progress import progress
from ..design import Design
from ..hdl.export import export
from ..signals.scenario import Scenario
from . import cost, specs
from .cocotb_runner import run_cocotb
from .harness import Harness, Program
from .harness.compilers import WAVE_FORMATS
from .harness.harness import read_verilog
from .results import Case
from .scenarios import check_length, named_scenario, scenario_names
from .scenarios.counts import not_reached
from .tap_vectors import TAP_TESTS, has_tap, tap_ports
from .tools import SIMULATORS, Simulator, find_simulator

# cocotb's clock costs a small Verilated core ten times its own work, so long tests go without.
_MOST_COCOTB_CLOCKS = 50_000
# Verilator has no X: it takes this many random states to make a missed reset bit unlikely.
_POWER_UPS = 12
_COUNTERS = "counters"


class NoSimulatorError(ToolError):
    """The regression cannot run here. Nothing has failed."""


def choose_simulator(design: Design, name: str | None, samples: int, bulk: float = 1) -> Simulator:
    """`name`, or the one that will be done sooner. `bulk` is a netlist's size over the core's."""
    if name is not None:
        if found := find_simulator(name.lower()):
            return found
        raise NoSimulatorError(f"{name} is missing or too old: run `ssslms setup` to fetch it")

    def seconds(name: str) -> float:
        running = cost.stream_seconds(design, name, samples)
        return cost.build_seconds(design, name) + bulk * running

    for candidate in sorted(SIMULATORS, key=seconds):
        if found := find_simulator(candidate):
            return found
    raise NoSimulatorError(
        "no simulator was found: run `ssslms setup` to fetch Icarus Verilog and Verilator"
    )


def _chosen(names: Sequence[str], only: Sequence[str]) -> Sequence[str]:
    for name in only:
        if name not in names:
            near = difflib.get_close_matches(name, names, n=1)
            hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(names)}"
            raise InputError(f"this design has no test {name!r}: {hint}")
    return only or names


@dataclass(frozen=True)
class Regression:
    design: Design
    scenarios: Sequence[Scenario]
    tap_tests: Sequence[str]
    verilog: Sequence[Path]
    seed: int
    length: str
    reach: int
    """The most samples that `counters` takes to get to a count in the design."""

    @classmethod
    def of(
        cls,
        design: Design,
        seed: int,
        length: str,
        verilog: Sequence[Path],
        own: Sequence[Scenario],
        only: Sequence[str] = (),
    ) -> "Regression":
        """The catalogue, as far as the faster simulator reaches, and the user's `own`. Some
        scenarios take seconds to write, so those that `only` leaves out are not written."""
        reach = cost.reach(design, "verilator", check_length(length))
        listed = scenario_names(design)
        wanted = _chosen([*TAP_TESTS, *listed, *(scenario.name for scenario in own)], only)
        scenarios = [named_scenario(design, n, seed, length, reach) for n in listed if n in wanted]
        scenarios += [scenario for scenario in own if scenario.name in wanted]
        tap_tests = [name for name in TAP_TESTS if name in wanted]
        return cls(design, scenarios, tap_tests, verilog, seed, length, reach)

    def within_reach_of(self, simulator: Simulator, bulk: float) -> "Regression":
        reach = cost.reach(self.design, simulator.name, self.length, bulk)
        if reach >= self.reach:
            return self
        scenarios = [
            named_scenario(self.design, _COUNTERS, self.seed, self.length, reach)
            if each.name == _COUNTERS
            else each
            for each in self.scenarios
        ]
        return replace(self, scenarios=scenarios, reach=reach)

    @property
    def not_reached(self) -> tuple[str, ...]:
        return not_reached(self.design, self.reach) if _COUNTERS in self.names else ()

    @property
    def names(self) -> list[str]:
        return [*self.tap_tests, *(scenario.name for scenario in self.scenarios)]

    @property
    def samples(self) -> int:
        return sum(scenario.samples for scenario in self.scenarios)

    def run(
        self, simulator: Simulator, log: Path, waves: Callable[[str], Path] | None = None
    ) -> list[Case]:
        """`waves` gives the place for a wave file of that name."""
        design = self.design
        tap = export(design).tap
        whole = not self.verilog or has_tap(read_verilog(self.verilog[0]), tap)
        ports = tap_ports(tap) if whole else []
        clocks = design.timing.clocks_for(self.samples)
        harness = Harness(
            design,
            simulator,
            self.verilog,
            tap_ports=ports,
            cocotb=True,
            brief=cost.is_brief(design, clocks) and not self.verilog,
            waves=bool(waves),
            log=log,
        )
        with progress(f"Verifying with {simulator.name}", len(self.names)) as advance, harness:
            session = _Session(harness, log, waves, advance)
            for name in self.tap_tests:
                if ports:
                    session.queue(specs.tap_spec(design, ports, name, self.seed, self.length))
                else:
                    session.cases.append(
                        Case(name, skipped="the file lacks this release's tap module")
                    )
            for scenario in self.scenarios:
                session.add(scenario)
            session.run_queued()
        return sorted(session.cases, key=lambda case: self.names.index(case.name))


class _Session:
    """Tests share one simulator process unless they need a power-up or a wave file of their own."""

    def __init__(
        self,
        harness: Harness,
        log: Path,
        waves: Callable[[str], Path] | None,
        advance: Callable[[float], None],
    ) -> None:
        self._harness, self._log, self._waves, self._advance = harness, log, waves, advance
        self._verilator = harness.simulator.name == "verilator"
        self._queued: list[specs.Spec] = []
        self.cases: list[Case] = []

    def add(self, scenario: Scenario) -> None:
        if scenario.traffic.library:
            self.queue(specs.library_spec(self._harness.design, scenario))
            return
        program = self._harness.prepare(scenario)
        spec = specs.program_spec(scenario.name, program)
        if scenario.power_up:
            self._power_up(spec, program, scenario.seed)
        elif self._verilator and program.clocks > _MOST_COCOTB_CLOCKS and not self._waves:
            started, outcome = time.monotonic(), self._harness.play(program)
            seconds = time.monotonic() - started
            self.cases.append(Case(scenario.name, outcome.failure, outcome.samples, seconds))
            self._advance(1)
        else:
            self.queue(spec)

    def queue(self, spec: specs.Spec) -> None:
        self._queued.append(spec)
        if self._waves:
            self.run_queued()

    def run_queued(self) -> None:
        if self._queued:
            self._run(self._queued)
            self._queued = []

    def _power_up(self, spec: specs.Spec, program: Program, seed: int) -> None:
        """cocotb runs the first state that fails, or else the last."""
        plusargs = self._harness.power_up_plusargs(0)
        for number in range(1, _POWER_UPS if self._verilator else 0):
            if not self._harness.play(program, plusargs).passed:
                break
            plusargs = self._harness.power_up_plusargs(seed + number)
        self._run([spec], plusargs)

    def _run(self, batch: Sequence[specs.Spec], plusargs: Sequence[str] = ()) -> None:
        folder = self._harness.new_folder()
        plusargs = [*plusargs, *["+waves"] * bool(self._waves)]
        per_beat = self._harness.design.interface.samples_per_beat
        for case in run_cocotb(self._harness, batch, folder, plusargs, self._advance):
            self.cases.append(replace(case, samples=case.samples * per_beat))
        with self._log.open("ab") as log:
            log.write((folder / "run.log").read_bytes())
        suffix = WAVE_FORMATS[self._harness.simulator.name]
        if self._waves and (folder / f"waves.{suffix}").exists():
            shutil.move(folder / f"waves.{suffix}", self._waves(f"{batch[0]['name']}.{suffix}"))
