"""A design's update rule beside the other two, on a sparse and on a dispersive channel.

A larger step learns sooner and ends worse, so speeds mean something only at equal ends. The design
keeps its own steps, and the others' are scaled until they settle where it does.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from ...design import Design
from ...jobs import job_of
from ...jobs.made_up import SNR_DB
from ...jobs.receive import Receive
from ...jobs.step_rules import scale_steps
from ...signals import channels, iq
from .link_demonstration import demonstrate_link
from .results import Demonstration, LinkDemonstration, Race, RuleCurve

_RULES: dict[str, dict[str, Any]] = {
    "lms": {},
    "ssslms": {"lms_period": 2},
    "blend": {"lms_period": 0},
}
_POINTS, _MOST_TRIALS = 400, 8
_TAPS_IN_ALL_TRIALS = 512
"""Many taps average as well as many trials do."""
_FIRST_SAMPLES_A_TAP = 64
_MOST_SAMPLES, _MOST_TAP_STEPS = 2**19, 2**31
"""In one trial."""
_NEAR_DB, _MOST_TRIES = 0.2, 8
_LEARNT_DB = -10
"""A design that ends above this sets no mark for the others."""


def demonstrate(design: Design) -> Demonstration | LinkDemonstration:
    if isinstance(job_of(design), Receive):
        return demonstrate_link(design)
    # The delays only shift the signals, so they are left out.
    own = design.replace(bulk_delay=0, reference_delay=0)
    # The same word lengths for all, so that rounding favours none.
    guard_bits = design.formats.guard_bits
    afresh = {"mu_lms": None, "mu_ssslms": None, "warmup": 0, "guard_bits": guard_bits}
    others = [own.replace(**afresh, **keys) for keys in _other_rules(design)]
    rng, races = np.random.default_rng(0), []
    trials = min(math.ceil(_TAPS_IN_ALL_TRIALS / design.total_taps), _MOST_TRIALS)
    for name, draw in (("sparse", channels.sparse), ("dispersive", channels.dispersive)):
        channel = _Channel(own, job_of(own).as_weights(rng, draw(rng, design.total_taps)), trials)
        mark = channel.settle(own)
        curves = [mark, *(channel.match(other, mark.final_db) for other in others)]
        count = max(curve.samples[-1] for curve in curves)
        curves = [c if c.samples[-1] == count else channel.learn(c.design, count) for c in curves]
        races.append(Race(name, channel.response, tuple(curves)))
    return Demonstration(tuple(races), trials, SNR_DB)


def _other_rules(design: Design) -> list[dict[str, Any]]:
    """A core on signs is set beside the LMS that it stands in for."""
    update = design.structure.update
    if update.uses_signs:
        return [{"signs": "none", "update": "lms"}]
    others = [{"update": rule, **keys} for rule, keys in _RULES.items() if rule != update.name]
    return [] if job_of(design).closes_loop else others


class _Channel:
    """Every rule gets the same signals."""

    def __init__(self, design: Design, response: iq.Values, trials: int) -> None:
        self.response, job, taps = response, job_of(design), design.total_taps
        self._most = min(_MOST_SAMPLES, _MOST_TAP_STEPS // taps)
        schedule = design.structure.schedule
        last_change = max((schedule.warmup, *schedule.gear_shifts))
        updates = max(_FIRST_SAMPLES_A_TAP * (taps + 16), 3 * last_change)
        self._first = min(updates * schedule.update_every, self._most)

        @cache
        def signals(count: int) -> list[Any]:
            rng, sample = np.random.default_rng(1), design.formats.sample
            return [job.demonstration(rng, response, count).codes(sample) for _ in range(trials)]

        self._signals = signals

    def settle(self, design: Design) -> RuleCurve:
        """Doubles the run until the curve is level, or too long."""
        count = self._first
        while not (curve := self.learn(design, count)).settled and count < self._most:
            count = min(2 * count, self._most)
        return curve

    def match(self, design: Design, mark_db: float) -> RuleCurve:
        """The curve that ends nearest to the mark. Misalignment goes roughly as the step."""
        tried, scale = [self.settle(design)], 1.0
        while mark_db < _LEARNT_DB and len(tried) < _MOST_TRIES:
            miss_db = mark_db - tried[-1].final_db
            if abs(miss_db) < _NEAR_DB:
                break
            # A run that is still falling would only be slower with a smaller step.
            if miss_db < 0 and not tried[-1].settled:
                break
            scale *= 10 ** (min(max(0.8 * miss_db, -6), 3) / 10)
            tried.append(self.settle(scale_steps(design, scale)))
        return min(tried, key=lambda curve: abs(curve.final_db - mark_db))

    def learn(self, design: Design, count: int) -> RuleCurve:
        # Close together at first, for a logarithmic axis, and evenly spaced, for the ends.
        spacings = (np.geomspace(1, count, _POINTS), np.linspace(0, count, _POINTS))
        marks = np.unique(np.concatenate(spacings).round().astype(np.int64))
        lsb, parts, distances = design.formats.weight.lsb, design.structure.parts, []
        for x, d in self._signals(count):
            weights = job_of(design).model().trace(x, d, marks)[1] * lsb
            distances.append(iq.squares(iq.joined_columns(weights, parts) - self.response).sum(1))
        misalignment = np.mean(distances, axis=0) / iq.squares(self.response).sum()
        return RuleCurve(design, marks, 10 * np.log10(misalignment + 1e-20))
