"""Plays the regression's scenarios, on its own harness, to every mutant until one fails."""

import math
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from ...common.errors import InputError, ToolError
from ...common.process import workers as worker_pool
from ...common.progress import progress
from ...design import Design
from ...hdl.export import export
from ...signals.scenario import Scenario
from ...sim.cost import run_seconds
from ...sim.harness import Harness, Program
from ...sim.harness.program import write_program
from ...sim.tools import Simulator, find_simulator
from ...sim.verdict import Outcome
from .classic import classic_faults, with_faults
from .equivalence import find_excuses
from .generated import INNER, Mutation, mutated_core, pick_mutations
from .results import Mutant, MutationResult

MOST_MUTANTS = 10_000
# Scenarios up to this cost in all come before the quick equivalence proofs, and the rest after.
_SECONDS_BEFORE_PROOFS = 0.15
_POWER_UPS = 12


@dataclass(frozen=True)
class _Test:
    scenario: Scenario
    program: Program

    @property
    def clocks(self) -> int:
        return self.program.clocks * (_POWER_UPS if self.scenario.power_up else 1)


def run_mutants(
    design: Design,
    scenarios: Sequence[Scenario],
    *,
    count: int = 400,
    seed: int = 0,
    keep: Callable[[str], Path] | None = None,
    workers: int = 2,
    simulator: Simulator | None = None,
) -> MutationResult:
    """`keep` gives the place for the Verilog of any survivors. Verilator is the default."""
    if not 1 <= count <= MOST_MUTANTS:
        raise InputError(f"the number of mutants must be from 1 to {MOST_MUTANTS}")
    simulator = simulator or find_simulator("verilator")
    if simulator is None:
        return MutationResult(not_run="it needs Verilator: run `ssslms setup` to fetch it")

    with tempfile.TemporaryDirectory() as scratch, worker_pool(workers) as pool:
        folder = Path(scratch)
        tests = _tests(design, scenarios, folder)

        verilog = export(design)
        faults = classic_faults(design, verilog)
        classic = _Trial([Mutant(fault.description) for fault in faults], tests, pool)
        (folder / "classic.v").write_text(with_faults(verilog, faults))
        with Harness(design, simulator, [folder / "classic.v"], inside=(), brief=True) as harness:
            classic.play(harness, len(tests))

        mutations = pick_mutations(design, folder, count, seed)
        trial = _Trial([Mutant(m.description, recipe=m.recipe) for m in mutations], tests, pool)
        _try_generated(design, simulator, folder, mutations, trial)
        if keep and trial.alive:
            survivors = [mutations[number - 1] for number in trial.alive]
            keep("survivors.v").write_text(mutated_core(design, folder, survivors))
    return MutationResult(tuple(classic.mutants), tuple(trial.mutants), len(scenarios), seed)


def _tests(design: Design, scenarios: Sequence[Scenario], folder: Path) -> list[_Test]:
    """Cheapest first."""
    tests = [
        _Test(s, write_program(folder / f"program_{n}", design, s.events, s.traffic, s.seed))
        for n, s in enumerate(scenarios)
    ]
    return sorted(tests, key=lambda test: test.clocks)


def _try_generated(
    design: Design, simulator: Simulator, folder: Path, mutations: list[Mutation], trial: "_Trial"
) -> None:
    def alive() -> list[Mutation]:
        return [mutations[number - 1] for number in trial.alive]

    def play(tests: int) -> None:
        """Every mutant in a build slows it, so those that are left get a new one when it pays."""
        while trial.alive and trial.played < tests:
            started = time.monotonic()
            (folder / "alive.v").write_text(mutated_core(design, folder, alive()))
            with Harness(design, simulator, [folder / "alive.v"], inside=(INNER,)) as harness:
                trial.play(harness, tests, patience=time.monotonic() - started)

    def excuse(thorough: bool) -> None:
        excuses = find_excuses(design, folder, alive(), trial.pool, thorough=thorough)
        for number, proved in excuses.items():
            trial.record(number, excuse=proved)

    costs = accumulate(run_seconds(design, "verilator", 0, t.clocks) for t in trial.tests)
    play(sum(cost <= _SECONDS_BEFORE_PROOFS for cost in costs))
    excuse(thorough=False)
    play(len(trial.tests))
    excuse(thorough=True)


class _Trial:
    """What has become of some mutants so far. Mutant N is at place N − 1."""

    def __init__(self, mutants: list[Mutant], tests: list[_Test], pool: Executor) -> None:
        self.mutants, self.tests, self.pool = mutants, tests, pool
        self.played = 0

    @property
    def alive(self) -> list[int]:
        return [number for number, mutant in enumerate(self.mutants, 1) if mutant.survived]

    def record(self, number: int, **fate: str) -> None:
        self.mutants[number - 1] = replace(self.mutants[number - 1], **fate)

    def play(self, harness: Harness, tests: int, patience: float = math.inf) -> None:
        """Goes on with the first so many scenarios, for every mutant that is still alive.

        After `patience` seconds, it stops as soon as half of the mutants are gone.
        """
        deadline, few = time.monotonic() + patience, len(self.alive) // 2
        with progress("Playing scenarios to mutants", tests - self.played) as advance:
            while self.alive and self.played < tests:
                self._round(harness, self.tests[self.played])
                self.played += 1
                advance(1)
                if len(self.alive) <= few and time.monotonic() > deadline:
                    break

    def _round(self, harness: Harness, test: _Test) -> None:
        name, alive = test.scenario.name, self.alive
        sound, *outcomes = self.pool.map(lambda number: _run(harness, test, number), [0, *alive])
        # Otherwise every mutant would seem to be caught.
        if not sound.passed:
            raise ToolError(f"with no fault turned on, the core fails {name}: {sound.failure}")
        for number, outcome in zip(alive, outcomes, strict=True):
            if outcome.failure and not outcome.failure.startswith("sample "):
                raise ToolError(f"{name} gave no verdict on a mutant: {outcome.failure}")
            if outcome.failure:
                self.record(number, caught_by=name, failure=outcome.failure)


def _run(harness: Harness, test: _Test, number: int) -> Outcome:
    states: list[list[str]] = [[]]
    if test.scenario.power_up:
        tries = range(1, _POWER_UPS if harness.simulator.name == "verilator" else 0)
        seeds = (0, *(test.scenario.seed + n for n in tries))
        states = [harness.power_up_plusargs(seed) for seed in seeds]
    for state in states:
        outcome = harness.play(test.program, [f"+mutant={number}", *state])
        if not outcome.passed:
            break
    return outcome
