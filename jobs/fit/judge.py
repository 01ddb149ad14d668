"""Which of two designs does better on a capture, by a measure that chasing d cannot improve."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...design import Design
from ...golden.dc_blocker import dc_blocked
from ...signals.iq import by_part, joined, peak, squares
from ...signals.least_squares import shifted
from ...signals.metrics import ratio_db
from ...signals.stimuli import Reals
from ..made_up import Trial
from ..run.scores import Scores
from ..step_rules import LOUDER_ERROR_DB, scale_steps
from .analysis import Analysis

# On other data, a design at the very edge could fall on its far side.
_LOUDER = 2 * 1.1


@dataclass(frozen=True, eq=False)
class Played:
    """A design on the capture. The signals are not codes, in step, and after its DC blocker."""

    scores: Scores
    d: Reals
    explained: Reals
    """The output of the best fixed filter."""
    y: Reals
    frozen_y: Reals


@dataclass(frozen=True)
class Error:
    """Mean squares over one part of the capture."""

    frozen: float
    wander: float
    """Of y against the frozen y: how far the weights stray within a stretch."""
    best: float
    """That of the best fixed filter."""


@dataclass(frozen=True, eq=False)
class Outcome:
    design: Design
    scores: Scores
    compared: Error
    held_out: Error

    @property
    def diverged(self) -> bool:
        return self.scores.diverged


class Judge:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self._capture, self._job = analysis, analysis.capture, analysis.job
        self._outcomes: dict[Design, Outcome] = {}
        self._margins: dict[Design, bool] = {}
        # Beside a wanted signal, the error hardly moves with what is left of x: count that alone.
        self._rest_counts = analysis.job.rest_counts if analysis.holds_wanted_signal else 1.0

    @property
    def designs_tried(self) -> int:
        return len(self._outcomes)

    def play(self, design: Design, frozen_from: int) -> Played:
        playback = self._capture.playback(design.formats.sample.bits)
        scores = self._job.scores(design, playback, frozen_from)
        pairs = [
            np.column_stack([joined(b.outputs.y), joined(b.frozen_y)]) for b in scores.blocks()
        ]
        delay, lsb = design.structure.error.delay, design.formats.sample.lsb
        count = max(playback.samples - delay, 0)
        y, frozen_y = shifted(np.concatenate(pairs) * lsb, -delay, count).T
        d, explained = self.analysis.d, self.analysis.explained
        if design.structure.dc_shift is not None:
            blocked = partial(by_part, partial(dc_blocked, design))
            # The offset takes time to go, and what is left of it so far counts as error.
            settling = blocked(np.full(count, self._capture.d.mean()))
            d, explained = blocked(d), blocked(explained)
            y, frozen_y = y - settling, frozen_y - settling
        return Played(scores, d[:count], explained[:count], y, frozen_y)

    def outcome(self, design: Design) -> Outcome:
        if design not in self._outcomes:
            parts = self._capture.compared, self._capture.held_out
            played = self.play(design, parts[0].start)
            errors = (self._error(played, rows) for rows in parts)
            self._outcomes[design] = Outcome(design, played.scores, *errors)
        return self._outcomes[design]

    def gain_db(self, before: Error, after: Error) -> float:
        least = min(before.frozen, after.frozen, before.best)
        if math.isinf(least):
            return 0.0
        return ratio_db(self._cost(before, least), self._cost(after, least))

    def shortfall_db(self, error: Error) -> float:
        """Behind the best fixed filter; below zero, where following a changing path beats it."""
        return self.gain_db(error, Error(error.best, 0, error.best))

    def has_margin(self, design: Design) -> bool:
        """Whether it is stable on the capture, and also 6 dB louder."""
        if design not in self._margins:
            given = self.outcome(design).scores
            self._margins[design] = not given.diverged and self._stands_more(design, given)
        return self._margins[design]

    def _stands_more(self, design: Design, given: Scores) -> bool:
        """What of the gain would clip is made up with the steps that have the same effect."""
        capture, job = self._capture, self._job
        doubled = job.at_level(Trial(capture.x, capture.d), 2)
        peaks = [peak(doubled.x), peak(doubled.d) * (doubled.d is not capture.d)]
        gain = max(2 / max(*peaks, 1), 1)
        louder = job.at_level(Trial(capture.x, capture.d), gain)
        strained = scale_steps(design, *type(job)(design).steps_for_gain(_LOUDER / gain))
        playback = capture.playback(design.formats.sample.bits, louder.x, louder.d)
        scores = job.scores(strained, playback, playback.samples).finished()
        return not scores.diverged and not scores.erle_db < given.erle_db - LOUDER_ERROR_DB

    def _error(self, played: Played, rows: slice) -> Error:
        analysis = self.analysis
        rows = slice(rows.start, min(rows.stop, len(played.y)))
        if not len(trust := analysis.trust[rows]):
            return Error(math.inf, 0, math.inf)

        def power(values: Reals) -> float:
            centred = values[rows] - np.average(values[rows], weights=trust)
            return float(np.average(squares(centred), weights=trust)) + 1e-30

        frozen, own_best = power(played.d - played.frozen_y), power(played.d - played.explained)
        best = power(analysis.d - analysis.explained)
        # A DC blocker changes the part of d that no filter touches, and that must not count.
        frozen = frozen - own_best + best if frozen > own_best else frozen * best / own_best
        wander = float(np.var((played.y - played.frozen_y)[rows]))
        return Error(frozen, wander * analysis.holds_wanted_signal, best)

    def _cost(self, error: Error, least: float) -> float:
        # Straying is the mean of two errors, at a stretch's start and later on.
        excess = error.frozen - least + error.wander / 2
        return excess + self._rest_counts * least + self.analysis.floor
