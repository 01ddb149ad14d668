"""Learning curves of the bit-exact model, averaged over an ensemble of trials."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from ..golden.compiled import CompiledModel
from ..golden.dc_blocker import dc_blocked
from ..jobs import job_of
from ..jobs.made_up import Trial
from ..jobs.run.playback import end_to_end, frozen_copy, stretch_of
from ..signals import iq
from ..signals.scenario import Controls
from ..signals.stimuli import Reals, to_codes
from .goal import Metric

# Keeps a perfect or a silent run finite, at ±200 dB.
_LEAST_RATIO = 1e-20


@dataclass(frozen=True, eq=False)
class Curve:
    """An error level in dB, lower being better: the misalignment, or minus the ERLE."""

    samples: NDArray[np.int64]
    level_db: Reals
    settled_db: float
    """Over the last quarter."""

    def samples_short_of(self, goal_db: float) -> float:
        """The time spent above `goal_db`: for a falling curve, the time that it takes to get there.

        Unlike the first crossing, it counts every relapse, and one lucky dip cannot shorten it.
        """
        over = self.level_db - goal_db
        high, low = np.maximum(over[:-1], over[1:]), np.minimum(over[:-1], over[1:])
        share = np.clip(high / np.maximum(high - low, 1e-12), 0, 1)
        return float(share @ np.diff(self.samples))


@dataclass(frozen=True, eq=False)
class Learning:
    error: Curve
    """The energy of d − y against that of d."""
    misalignment: Curve | None
    late_error_db: float
    """The same ratio as `error`, over the last half."""
    burst_db: float
    """How far the error ever rose above d, or above its own start if that is higher."""

    def curve(self, metric: Metric) -> Curve:
        curve = self.error if metric == "erle" else self.misalignment
        assert curve is not None
        return curve


class Ensemble:
    """Trials of one length, for designs that share `design`'s samples and reference delay."""

    def __init__(self, design: Design, trials: list[Trial]) -> None:
        sample, delay = design.formats.sample, design.structure.error.delay
        self.samples = len(trials[0].d) - trials[0].lead
        self._leads = [trial.lead for trial in trials]
        self._x = [to_codes(trial.x, sample).astype(np.int32) for trial in trials]
        self._d = [to_codes(trial.d, sample).astype(np.int32) for trial in trials]
        # Errors are taken from d before rounding, so that coarse samples cannot flatter a design.
        blocked = partial(iq.by_part, partial(dc_blocked, design))
        targets = (blocked(iq.clipped(t.d) if t.clean is None else t.clean) for t in trials)
        self._wanted = [
            np.pad(target, (delay, 0))[lead : len(target)] / sample.lsb
            for target, lead in zip(targets, self._leads, strict=True)
        ]
        self._recorded = trials[0].recorded
        # Symbols cannot be foreseen, and a blind core's y is not in step with them.
        self._may_chase = self._recorded and trials[0].clean is None and not design.structure.blind
        # Several excerpts give several frozen weights, without the cost of many stretches.
        self._stretch = stretch_of(self.samples, None) if len(trials) == 1 else self.samples

    def __len__(self) -> int:
        return len(self._d)

    def learn(self, design: Design, optimum: tuple[Reals, float] | None = None) -> Learning:
        """Run every trial from the initial weights. `optimum` is as a workload gives it."""
        model, job = CompiledModel(design), job_of(design)
        (errors, powers), distances = np.zeros((2, self.samples)), np.zeros(len(self._marks))
        chased, late = 0.0, self.samples - self.samples // 4 * self._may_chase
        for x, d, wanted, lead in zip(self._x, self._d, self._wanted, self._leads, strict=True):
            model.reset()
            if lead:
                model.process(x[:lead], d[:lead], Controls(freeze=1))
                model.restart()
            marks = self._marks if optimum else self._marks[:0]
            x, d = x[lead:], d[lead:]
            outputs, weights = model.trace(x[:late], d[:late], marks[marks <= late])
            pieces, frozen = [outputs], []
            for start in range(late, self.samples, self._stretch):
                rows = slice(start, start + self._stretch)
                frozen.append(frozen_copy(model).process(x[rows], d[rows], Controls(freeze=1)).y)
                stops = marks[(marks > start) & (marks <= rows.stop)] - start
                outputs, more = model.trace(x[rows], d[rows], stops)
                pieces.append(outputs)
                weights = np.vstack([weights, more])
            y, wanted = job.scored(end_to_end(pieces), wanted)
            if frozen:
                chased += np.var(wanted[late:] - iq.joined(np.concatenate(frozen))) - np.var(
                    (wanted - y)[late:]
                )
            if optimum:
                distances += np.sum((weights * design.formats.weight.lsb - optimum[0]) ** 2, 1)
            errors += self._squares(wanted - y)
            powers += self._squares(wanted)
        # What a design gains by chasing d, frozen weights lose: it is added back throughout.
        error, late_db, burst_db = self._error_figures(
            *map(_running_sum, (errors + max(chased, 0), powers))
        )
        misalignment = self._misalignment(distances / len(self), *optimum) if optimum else None
        return Learning(error, misalignment, late_db, burst_db)

    def _squares(self, values: Reals) -> Reals:
        """A recording may have an offset, which counts for nothing."""
        return iq.squares(values - values[len(values) // 2 :].mean() * self._recorded)

    @cached_property
    def _marks(self) -> NDArray[np.int64]:
        """Where curves are sampled: closely at first, while they fall fast."""
        marks = [0]
        while marks[-1] < self.samples:
            stride = max(4, min(marks[-1] // 10, self.samples // 48))
            marks.append(min(marks[-1] + stride, self.samples))
        return np.array(marks)

    def _error_figures(self, error_sums: Reals, wanted_sums: Reals) -> tuple[Curve, float, float]:
        marks, total = self._marks, self.samples
        reach = 16 + marks // 6
        starts, ends = np.maximum(marks - reach, 0), np.minimum(marks + reach, total)
        errors, wanted = (sums[ends] - sums[starts] for sums in (error_sums, wanted_sums))
        # In a pause, even a harmless error is larger than d: compare with d's mean there.
        swell = _ratio_db(errors, np.maximum(wanted, wanted_sums[-1] * (ends - starts) / total))

        def since(start: int) -> float:
            left = (sums[-1] - sums[start] for sums in (error_sums, wanted_sums))
            return float(_ratio_db(*left))

        curve = Curve(marks, _ratio_db(errors, wanted), since(total * 3 // 4))
        return curve, since(total // 2), float(swell.max() - max(swell[0], 0))

    def _misalignment(self, distances: Reals, best: Reals, outside: float) -> Curve:
        distances, whole = distances + outside, np.sum(best**2) + outside
        late = distances[self._marks >= self.samples * 3 // 4].mean()
        return Curve(self._marks, _ratio_db(distances, whole), float(_ratio_db(late, whole)))


def _running_sum(values: Reals) -> Reals:
    return np.concatenate([[0.0], np.cumsum(values)])


def _ratio_db(power: Reals | float, reference: Reals | float) -> Reals:
    ratio = (power + _LEAST_RATIO) / (reference + _LEAST_RATIO)
    return 10 * np.log10(np.clip(ratio, _LEAST_RATIO, 1 / _LEAST_RATIO))
