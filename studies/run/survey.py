"""What the signals are like, and the design keys that fit them."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...design import Design
from ...signals.alignment import Arrivals, find_arrivals
from ...signals.files import Codes
from ...signals.level import LevelMeter
from .results import Delay, Level, Reals
from .scores import Scores, score
from .stream import Block

MAX_DELAY = 65536
_MOST_POINTS = 8000
# For the proportionate steps, and for tones that peak between two frames.
_TONE_MARGIN = 1.6
_SYMBOLS_TRIED = 12_000


class Survey:
    """Takes a run's blocks, and keeps two of them to find the delay in."""

    def __init__(self, scores: Scores) -> None:
        self._scores, self.design, self.job = scores, scores.design, scores.job
        # A delayed update cannot tell apart frequencies that stay in step for the whole loop.
        taps, delay = self.design.taps, self.design.timing.update_delay
        self._meter = LevelMeter(taps, tone_samples=min(taps, 2 * delay + 1) if delay else 0)
        self._previous: list[tuple[Codes, Codes]] = []
        self._excerpt: list[tuple[Codes, Codes]] = []
        self._excerpt_energy = -1.0
        self._points = [np.zeros((0, 3))]
        self.d_is_silent = True

    def add(self, block: Block) -> None:
        lsb = self.design.formats.sample.lsb
        self._meter.add(block.x * lsb)
        self.d_is_silent = self.d_is_silent and not block.d.any()
        pair = [*self._previous, (block.x, block.d)]
        self._previous = pair[-1:]
        if self.design.slicer_levels:
            # A link's symbols are sure to be known only at its start.
            self._excerpt = pair if len(self._excerpt) < 2 else self._excerpt
            stride = math.ceil(self.job.samples / _MOST_POINTS) | 1
            rows = np.arange(-block.start % stride, len(block.d), stride)
            columns = [block.start + rows, block.x[rows, 0] * lsb, block.outputs.y[rows] * lsb]
            self._points.append(np.column_stack(columns))
            return
        energy = sum(np.einsum("si,si", x, x, dtype=np.float64) for x, _ in pair)
        if energy >= self._excerpt_energy:
            self._excerpt, self._excerpt_energy = pair, energy

    @property
    def points(self) -> Reals:
        return np.concatenate(self._points)

    @property
    def symbols(self) -> Codes:
        """The start of a link's d."""
        return np.concatenate([d for _, d in self._excerpt])[: self.job.recording.d_samples]

    @property
    def level(self) -> Level:
        meter = self._meter
        return Level(meter.mean, meter.loud, self.fitting_rms(self.design) if meter.mean else None)

    def fitting_rms(self, design: Design) -> float:
        """The `input_rms` whose steps are stable in the loudest stretch, to two digits."""
        meter = self._meter
        fit = meter.loud
        if not design.normalise:
            # Derived steps allow for 6 dB more.
            fit = max(fit, meter.loudest / 2)
        if design.timing.update_delay and not design.normalise:
            # Delayed LMS on a tone needs μ·λ·(2·updates in flight + 1) below π; μ goes as 1/rms².
            steps = design.replace(input_rms=1, mu_lms=None, mu_ssslms=None).steps
            alternates = design.update != "lms" and steps.lms_period == 2
            lag = design.timing.update_delay * (1 if alternates else 2) + 1
            eigenvalue = design.taps * meter.strongest_tone / 2
            fit = max(fit, math.sqrt(_TONE_MARGIN * steps.mu_lms * eigenvalue * lag / math.pi))
        return float(f"{min(max(fit, 1e-3), 1):.2g}")

    @cached_property
    def arrivals(self) -> Arrivals | None:
        x = np.concatenate([x for x, _ in self._excerpt])
        if self.design.slicer_levels:
            return find_arrivals(self.symbols[:, None], x)
        found = find_arrivals(x, np.concatenate([d for _, d in self._excerpt])[:, None])
        window = window_start(self.design), self.design.taps
        if found and self._scores.erle_db > 20 and found.share_outside(*window) > 0.1:
            # The taps could not have done so well: x repeats, and these are copies of the echo.
            return found.inside(*window)
        return found

    @cached_property
    def delay(self) -> Delay | None:
        if not self.arrivals:
            return None
        if self.design.slicer_levels:
            start = self._equaliser_start(self.arrivals.peak)
        else:
            start = self.arrivals.best_start(self.design.taps)
            # Room in front of the response is not worth a reference delay.
            start = max(start, min(self.arrivals.span[0], 0))
        return Delay(self.arrivals.peak, *self.arrivals.span, **delay_keys(start))

    def _equaliser_start(self, cursor: int) -> int:
        """Train with the main cursor at several taps; keep the design's own if it does as well."""
        design = self.design.replace(initial_weights=None)
        if not self.design.normalise:
            design = design.replace(input_rms=self.fitting_rms(design), mu_lms=None, mu_ssslms=None)
        own = window_start(design)
        starts = sorted({-cursor - design.taps * eighth // 8 for eighth in range(1, 8)})
        symbols = min(self.job.recording.d_samples, max(_SYMBOLS_TRIED, 50 * design.total_taps))
        job = replace(self.job, samples=min(self.job.samples, symbols + max(cursor, 0)))
        job = replace(job, train=job.recording.d_samples)

        def merit(start: int) -> float:
            scores = score(design.replace(**delay_keys(start)), job)
            # Outside the symbols the score would be against decisions, or against zeros.
            enough = scores.decisions and scores.decisions.scored.tail > scores.miss.quarter / 2
            return scores.merit_db if enough else -math.inf

        merits = {start: merit(start) for start in starts}
        best = max(merits.values())
        if 0 <= -cursor - own < design.taps and merit(own) >= best - 1:
            return own
        good = [start for start in starts if merits[start] >= best - 0.5]
        return good[len(good) // 2]


def window_start(design: Design) -> int:
    """The lag of d behind x that the first tap sees."""
    return design.bulk_delay - design.reference_delay


def delay_keys(start: int) -> dict[str, Any]:
    return {
        "bulk_delay": min(max(start, 0), MAX_DELAY),
        "reference_delay": min(max(-start, 0), MAX_DELAY),
    }
