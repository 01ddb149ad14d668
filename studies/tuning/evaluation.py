"""Does a design meet the goal, how soon, and does it stay stable when the level changes?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ...design import Design
from ...jobs import job_of
from ...jobs.step_rules import LOUDER_ERROR_DB, scale_steps
from ...signals import iq
from ..goal import Goal
from ..learning import Curve, Ensemble, Learning
from ..workloads import Use, Workload

NOMINAL, LOUDER, QUIETER = "as given", "+6 dB", "-6 dB"
LMS_ONLY, FIRST_GEAR_ONLY = "+6 dB, LMS held", "+6 dB, first gear held"

BURST_DB = 3.0
# Just past the edge a filter diverges too slowly to be seen in a trial.
SUSTAINED_STEP_MARGIN = 1.1

_UNMET, _UNSTABLE = 20.0, 30.0


@dataclass(frozen=True)
class Outcome:
    """One condition's curve. Above 0, `excess_db` is by how much it failed to be stable."""

    curve: Curve
    excess_db: float
    binding: bool = True


@dataclass(frozen=True)
class Evaluation:
    design: Design
    outcomes: dict[str, Outcome]
    samples: float
    """The time to reach the goal."""
    shortfall_db: float
    complete: bool
    """False if the other conditions were not tried, since the design could not win."""

    @property
    def settled_db(self) -> float:
        return self.outcomes[NOMINAL].curve.settled_db

    @property
    def excess_db(self) -> float:
        return max(outcome.excess_db for outcome in self.outcomes.values() if outcome.binding)

    @property
    def failures(self) -> set[str]:
        return {name for name, each in self.outcomes.items() if each.binding and each.excess_db > 0}

    @property
    def stable(self) -> bool:
        return self.complete and self.excess_db <= 0

    @property
    def passed(self) -> bool:
        return self.stable and self.shortfall_db <= 0

    @property
    def score(self) -> float:
        """Lower is better. Stability ranks first, then meeting the goal, then speed."""
        if self.excess_db > 0:
            return _UNSTABLE + math.log1p(self.excess_db)
        if self.shortfall_db > 0:
            return _UNMET + math.log1p(self.shortfall_db)
        return self.score_at(self.samples)

    @staticmethod
    def score_at(samples: float) -> float:
        return math.log1p(samples)


class Evaluator:
    """Tries designs on one fixed set of trials. `margin_db` tightens the goal and the limits.

    Outside a warm-up, an LMS step up to `trusted_mu_lms` need not be stable on its own.
    """

    def __init__(
        self,
        design: Design,
        workload: Workload,
        goal: Goal,
        use: Use,
        *,
        runs: int,
        samples: int,
        margin_db: float = 0.0,
        trusted_mu_lms: float = 0.0,
    ) -> None:
        self.workload, self.goal, self.margin_db = workload, goal, margin_db
        self.samples = min(samples, workload.longest(use))
        self.trials = workload.trials(design, use, runs, self.samples)
        peak = max(iq.peak(trial.x) for trial in self.trials)
        self._headroom = 1 / max(float(peak), 0.5)
        job = job_of(design)
        self._signals = {
            NOMINAL: self.trials,
            LOUDER: [job.at_level(trial, self._headroom) for trial in self.trials],
            QUIETER: [job.at_level(trial, 0.5) for trial in self.trials],
        }
        self._job_stresses = workload.stresses(design, use, runs, self.samples)
        self._signals |= self._job_stresses
        self._use, self._trusted_mu_lms = use, trusted_mu_lms
        self._ensembles: dict[tuple[str, int, int], Ensemble] = {}
        self._learnt: dict[tuple[str, Design], Learning] = {}

    def evaluate(self, design: Design, to_beat: float = math.inf) -> Evaluation:
        """Stops early once the score is known to be above `to_beat`."""
        nominal = self._learn(NOMINAL, design)
        curve = nominal.curve(self.goal.metric)
        samples = curve.samples_short_of(self.goal.level_db)
        shortfall = curve.settled_db - self.goal.level_db + self.margin_db
        outcomes = {NOMINAL: Outcome(curve, nominal.burst_db - BURST_DB + self.margin_db)}
        for name, signals, stressed in self._stresses(design):
            so_far = Evaluation(design, outcomes, samples, shortfall, complete=False)
            if so_far.score > to_beat:
                return so_far
            learning = self._learn(signals, stressed)
            excess = learning.burst_db - BURST_DB
            if name == LOUDER:
                rise = learning.late_error_db - nominal.late_error_db
                excess = max(excess, rise - LOUDER_ERROR_DB)
            trusted = design.steps.mu_lms <= self._trusted_mu_lms and not design.warmup
            outcomes[name] = Outcome(
                learning.curve(self.goal.metric),
                excess + self.margin_db,
                binding=not (name == LMS_ONLY and trusted),
            )
        return Evaluation(design, outcomes, samples, shortfall, complete=True)

    def stable_in_lms_mode(self, design: Design) -> bool:
        return self._learn(LOUDER, self._lms_only(design)).burst_db <= BURST_DB - self.margin_db

    def _stresses(self, design: Design) -> Iterator[tuple[str, str, Design]]:
        """Each further condition, with the signals and the design that stand for it."""
        yield LOUDER, LOUDER, self._louder(design)
        # The swarm's box already bounds the LMS step, and a quiet input seldom decides anything.
        if self._use != Use.SEARCH:
            yield QUIETER, QUIETER, design
            if design.structure.update.proportionate:
                yield LMS_ONLY, LOUDER, self._lms_only(design)
        if design.structure.schedule.gear_shifts:
            yield FIRST_GEAR_ONLY, LOUDER, self._first_gear_only(design)
        for name in self._job_stresses:
            yield name, name, design

    def _first_gear_only(self, design: Design) -> Design:
        """A phase that diverges could hide behind an early gear shift, or a short warm-up."""
        margin = SUSTAINED_STEP_MARGIN * 10 ** (self.margin_db / 10)
        return scale_steps(self._louder(design), margin).replace(gear_shifts=())

    def _lms_only(self, design: Design) -> Design:
        """As with `revert_to_lms` high."""
        return self._first_gear_only(design).replace(warmup=0, lms_period=1, mu_ssslms=None)

    def _louder(self, design: Design) -> Design:
        """What of the 6 dB would clip x is made up with the steps that have the same effect."""
        return scale_steps(design, *job_of(design).steps_for_gain(2 / self._headroom))

    def _learn(self, signals: str, design: Design) -> Learning:
        if (signals, design) not in self._learnt:
            key = (signals, design.sample_bits, design.reference_delay)
            if key not in self._ensembles:
                self._ensembles[key] = Ensemble(design, self._signals[signals])
            optimum = self.workload.optimum(design) if self.goal.metric == "misalignment" else None
            self._learnt[signals, design] = self._ensembles[key].learn(design, optimum)
        return self._learnt[signals, design]
