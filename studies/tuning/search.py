"""The search for steps and schedule: a pilot, the swarm, and a choice among its finalists."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...common.progress import progress
from ...design import Design, valid
from ...jobs.step_rules import scale_steps
from ...signals.stimuli import Reals
from ...swarm import minimize
from ..goal import Goal
from ..workloads import Recorded, Use, Workload
from .evaluation import LMS_ONLY, Evaluation, Evaluator
from .steps import StepSpace

# Asked for while tuning, so that chance on other data does not undo the result.
MARGIN_DB = 0.4

_BACK_OFF = (0.96, 0.96, 0.94, 0.9, 0.85, 0.75, 0.6, 0.5, 0.25)
_PILOT_SCALES = (1, 2, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 64)
_POPULATION = 20
_FINALISTS = 4
# A candidate this much slower than the leader is not worth trying at other levels.
_CONTENDER = 0.15
# Work is counted, never timed, so that a result does not depend on the machine.
_SWARM_WORK = 1.5e10


def _work(design: Design, samples: int) -> float:
    """About the nanoseconds that one trial takes."""
    return 3e5 + samples * (30 + 0.6 * design.total_taps * design.parts**2)


@dataclass(frozen=True)
class Search:
    """`design` fixes the signals. `effort` scales the work, and `keep` names keys to leave."""

    design: Design
    workload: Workload
    goal: Goal
    keep: Collection[str]
    effort: float
    pool: Executor
    trusted_mu_lms: float = 0.0

    def evaluator(self, use: Use, samples: int) -> Evaluator:
        """Trials for a search over `samples`. Those that come after it are more, and longer."""
        affordable = self.effort * _SWARM_WORK / 1200 / _work(self.design, samples)
        runs = int(np.clip(affordable, self._fewest_runs, 24))
        if use != Use.SEARCH:
            runs, samples = 3 * runs, 3 * samples
        return self._evaluator(use, runs, samples)

    def _evaluator(self, use: Use, runs: int, samples: int) -> Evaluator:
        return Evaluator(
            self.design,
            self.workload,
            self.goal,
            use,
            runs=runs,
            samples=samples,
            margin_db=0 if use == Use.TEST else MARGIN_DB,
            trusted_mu_lms=self.trusted_mu_lms,
        )

    @property
    def _fewest_runs(self) -> int:
        return 6 if isinstance(self.workload, Recorded) else 3

    def evaluate_all(
        self, evaluator: Evaluator, designs: Iterable[Design], to_beat: float = math.inf
    ) -> list[Evaluation]:
        return list(self.pool.map(partial(evaluator.evaluate, to_beat=to_beat), designs))

    def ladder(self, design: Design, scales: Iterable[float] = _PILOT_SCALES) -> list[Design]:
        return list(dict.fromkeys(scale_steps(design, s, keep=self.keep) for s in scales))

    def pilot_evaluators(self) -> Iterator[Evaluator]:
        """A few trials, four times as long each time."""
        design = self.design
        samples = 256 + 16 * design.total_taps + 2 * (design.bulk_delay + design.reference_delay)
        most = max(2**15, min(2**18, 256 * design.total_taps), 2 * samples)
        every = design.structure.schedule.update_every
        samples, most = samples * every, min(most * every, max(most, 2**20))
        most = min(most, self.workload.longest(Use.SEARCH))
        while True:
            samples = min(samples, most)
            yield self._evaluator(Use.SEARCH, self._fewest_runs, samples)
            if samples == most:
                return
            samples *= 4

    def pilot(self, designs: list[Design]) -> tuple[Evaluation, int]:
        """The best of `designs`, and the length of trial that shows how it settles."""
        best: Evaluation | None = None
        samples = 0
        for evaluator in self.pilot_evaluators():
            earlier = best
            best = min(
                self.evaluate_all(evaluator, designs), key=lambda evaluation: evaluation.score
            )
            if best.passed:
                return best, min(
                    max(round(3 * best.samples), evaluator.samples // 2), 2 * evaluator.samples
                )
            # Once it has started to fall, a curve that stops falling will not get there.
            if earlier and earlier.settled_db - 0.5 < best.settled_db < -3:
                return earlier, samples
            samples = evaluator.samples
        assert best is not None
        return best, samples

    def swarm(self, anchor: Evaluation, samples: int) -> list[Evaluation]:
        """Every design that the swarm tried, best first."""
        evaluator = self.evaluator(Use.SEARCH, samples)
        duration = anchor.samples if anchor.passed else evaluator.samples / 3
        lms_limit = self._largest_lone_mu_lms(anchor.design, samples)
        space = StepSpace(
            anchor.design,
            max(duration / anchor.design.structure.schedule.update_every, 16),
            # A step that is only trusted between others must not run on its own.
            [*self.keep, "warmup"] if self.trusted_mu_lms > lms_limit else self.keep,
            largest_mu_lms=max(lms_limit, self.trusted_mu_lms),
            pauses=isinstance(self.workload, Recorded),
        )
        tried: dict[Design, Evaluation] = {}

        def scores(points: Reals, advance: Callable[[float], None]) -> list[float]:
            designs = [valid(partial(space.design, point)) for point in points.T]
            fresh = [design for design in dict.fromkeys(designs) if design and design not in tried]
            to_beat = min((v.score for v in tried.values()), default=math.inf) + _CONTENDER
            tried.update(zip(fresh, self.evaluate_all(evaluator, fresh, to_beat), strict=True))
            advance(1)
            return [tried[design].score if design else math.inf for design in designs]

        each = 1.5 * len(evaluator.trials) * _work(self.design, evaluator.samples)
        affordable = self.effort * _SWARM_WORK / each / _POPULATION
        epochs = int(np.clip(affordable, 8, max(8, 10 * len(space) * self.effort)))
        if len(space):
            with progress("Searching steps and schedule", epochs) as advance:
                minimize(
                    scores,
                    space.bounds,
                    (advance,),
                    method="mpso",
                    options={"sigma": 0.08, "final_sigma": 0.01},
                    population=_POPULATION,
                    maxiter=epochs,
                    tol=0,
                    x0=space.start,
                    integrality=space.integrality,
                    vectorized=True,
                    polish=False,
                    rng=self.workload.seed,
                )
        return sorted(tried.values(), key=lambda evaluation: evaluation.score)

    def _largest_lone_mu_lms(self, design: Design, samples: int) -> float:
        """By bisection, within three octaves of `design`'s. An LMS core has no other mode."""
        if not design.structure.update.proportionate or "mu_lms" in self.keep:
            return math.inf
        evaluator = self._evaluator(Use.SELECT, 2 * self._fewest_runs, 3 * samples)
        holds, fails = -3.0, 3.0
        while fails - holds > 0.03:
            middle = (holds + fails) / 2
            if evaluator.stable_in_lms_mode(scale_steps(design, 2**middle, 1)):
                holds = middle
            else:
                fails = middle
        return design.steps.mu_lms * 2**holds

    def select(self, tried: list[Evaluation], anchor: Design, samples: int) -> Evaluation:
        """The best finalist on further, longer trials, its steps cut until it passes them."""
        by_schedule: dict[int, Design] = {}
        for evaluation in tried:
            if evaluation.complete:
                by_schedule.setdefault(evaluation.design.steps.lms_period, evaluation.design)
        evaluator = self.evaluator(Use.SELECT, samples)
        with progress("Trying the finalists"):
            finalists = list(by_schedule.values())[:_FINALISTS]
            best = self.backed_off(evaluator, anchor)
            settled = self.pool.map(
                partial(self.backed_off, evaluator, to_beat=best.score), finalists
            )
            return min([best, *settled], key=lambda evaluation: evaluation.score)

    def backed_off(
        self, evaluator: Evaluator, design: Design, to_beat: float = math.inf
    ) -> Evaluation:
        """Smaller steps cure instability and excess error, though never slowness."""
        best = last = evaluator.evaluate(design, to_beat)
        for factor in _BACK_OFF:
            if not last.failures and (last.shortfall_db <= 0 or last is not best):
                break
            other_factor = 1 if last.failures == {LMS_ONLY} else factor
            last = evaluator.evaluate(
                scale_steps(last.design, factor, other_factor, self.keep), to_beat
            )
            best = min(best, last, key=lambda evaluation: evaluation.score)
        return best
