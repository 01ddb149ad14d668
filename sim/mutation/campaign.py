"""Plays the regression's scenarios, on its own harness, to every mutant until one fails."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from ...common.errors import InputError, ToolError
from ...common.process import workers as worker_pool
from ...common.progress import progress
from ...design import Design
from ...signals.scenario import Scenario
from ..cost import run_seconds
from ..harness import Harness, Program
from ..tools import Simulator, find_simulator
from ..verdict import Outcome
from .classic import classic_faults, with_faults
from .equivalence import is_equivalent, scopes
from .generated import Mutation, mutated_core, pick_mutations
from .results import Mutant, MutationResult

MOST_MUTANTS = 10_000
# Scenarios up to this cost in all come before the equivalence proofs, and the rest after.
_SECONDS_BEFORE_PROOFS = 0.1
_POWER_UPS = 12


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
    """`keep` gives the place for a file of that name. The default simulator is Verilator."""
    if not 1 <= count <= MOST_MUTANTS:
        raise InputError(f"the number of mutants must be from 1 to {MOST_MUTANTS}")
    simulator = simulator or find_simulator("verilator")
    if simulator is None:
        return MutationResult(not_run="it needs Verilator: run `ssslms setup` to fetch it")

    with tempfile.TemporaryDirectory() as scratch, worker_pool(workers) as pool:
        folder = Path(scratch)
        faults = classic_faults(design)
        mutants = [Mutant(fault.description) for fault in faults]
        (folder / "classic.v").write_text(with_faults(design, faults))
        with _trial(design, simulator, folder / "classic.v", scenarios, mutants, pool) as classic:
            classic.play(classic.tests)

        mutations = pick_mutations(design, folder, count, seed)
        mutants = [Mutant(mutation.description, recipe=mutation.recipe) for mutation in mutations]
        core = keep("mutants.v") if keep else folder / "all.v"
        core.write_text(mutated_core(design, folder, mutations))
        with _trial(design, simulator, core, scenarios, mutants, pool) as generated:
            cheap = generated.cheap_tests()
            generated.play(generated.tests[:cheap])
            generated.excuse(folder, mutations)
            generated.play(generated.tests[cheap:])
    return MutationResult(tuple(classic.mutants), tuple(generated.mutants), len(scenarios), seed)


Test = tuple[Scenario, Program]


class _Trial:
    """One build, and what has become of its mutants so far. Mutant N is at place N − 1."""

    def __init__(
        self, harness: Harness, scenarios: Sequence[Scenario], mutants: list[Mutant], pool: Executor
    ) -> None:
        self._harness, self._pool, self.mutants = harness, pool, mutants
        tests = [(scenario, harness.prepare(scenario)) for scenario in scenarios]
        self.tests = sorted(tests, key=lambda test: test[1].clocks)

    @property
    def alive(self) -> list[int]:
        return [number for number, mutant in enumerate(self.mutants, 1) if mutant.survived]

    def cheap_tests(self) -> int:
        seconds = 0.0
        for count, (_, program) in enumerate(self.tests):
            seconds += run_seconds(self._harness.design, "verilator", 0, program.clocks)
            if seconds > _SECONDS_BEFORE_PROOFS:
                return count
        return len(self.tests)

    def play(self, tests: Sequence[Test]) -> None:
        with progress("Playing scenarios to the mutants", len(tests)) as advance:
            for test in tests:
                if alive := self.alive:
                    self._round(test, alive)
                advance(1)

    def excuse(self, folder: Path, mutations: list[Mutation]) -> None:
        alive = [mutations[number - 1] for number in self.alive]
        with progress("Proving survivors equivalent", len(alive)) as advance:
            scope = scopes(self._harness.design, folder, alive)
            verdicts = self._pool.map(lambda m: is_equivalent(scope[m.number], m), alive)
            for mutation, equivalent in zip(alive, verdicts, strict=True):
                if equivalent:
                    place, excuse = mutation.number - 1, scope[mutation.number].excuse
                    self.mutants[place] = replace(self.mutants[place], excuse=excuse)
                advance(1)

    def _round(self, test: Test, alive: list[int]) -> None:
        name = test[0].name
        sound, *outcomes = self._pool.map(lambda number: self._run(test, number), [0, *alive])
        # Otherwise every mutant would seem to be caught.
        if not sound.passed:
            raise ToolError(f"with no fault turned on, the core fails {name}: {sound.failure}")
        for number, outcome in zip(alive, outcomes, strict=True):
            if outcome.failure:
                mutant = self.mutants[number - 1]
                if not outcome.failure.startswith("sample "):
                    raise ToolError(f"{name} gave no verdict on a mutant: {outcome.failure}")
                self.mutants[number - 1] = replace(mutant, caught_by=name, failure=outcome.failure)

    def _run(self, test: Test, number: int) -> Outcome:
        scenario, program = test
        harness, states = self._harness, [[]]
        if scenario.power_up:
            tries = range(1, _POWER_UPS * (harness.simulator.name == "verilator"))
            states = [
                harness.power_up_plusargs(n) for n in (0, *(scenario.seed + n for n in tries))
            ]
        for state in states:
            outcome = harness.play(program, [f"+mutant={number}", *state])
            if not outcome.passed:
                break
        return outcome


@contextlib.contextmanager
def _trial(
    design: Design,
    simulator: Simulator,
    core: Path,
    scenarios: Sequence[Scenario],
    mutants: list[Mutant],
    pool: Executor,
) -> Iterator[_Trial]:
    with contextlib.ExitStack() as stack:
        with progress(f"Building {len(mutants)} mutants"):
            harness = stack.enter_context(Harness(design, simulator, [core]))
        yield _Trial(harness, scenarios, mutants, pool)
