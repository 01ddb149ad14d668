"""What a capture is like: where x shows in d, and how much of d a fixed filter explains."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...design.combinations import MAX_TAPS, MAX_TOTAL_TAPS, MAX_UNFOLDED_TAPS
from ...signals.alignment import Arrivals, find_arrivals
from ...signals.drift import drift_left, find_drift, without_drift
from ...signals.iq import Values, squares
from ...signals.least_squares import FixedFilter
from ...signals.metrics import ratio_db
from ..delays import MAX_DELAY, window_start
from .capture import Capture
from .window import Candidate, Limits, WindowSearch

if TYPE_CHECKING:
    from ..base import Job

# No core is asked for more, so that made-up signals without noise get a sane one.
DEEPEST_DB = 60
_MOST_ROWS = 1 << 17
_FRAME = 128
_DRIFT_MATTERS_DB = 1.5
# Past this share of what x explains, the rest of d may well be a signal that is wanted.
_WANTED_SHARE = 0.25
_TOLERANCE_BESIDE_A_WANTED_SIGNAL = 0.003


class Analysis:
    """All signals here are about their means, and only the capture's `fitted` part is fitted."""

    def __init__(self, job: Job, capture: Capture) -> None:
        self.job, self.capture = job, capture
        self.x, self.d = capture.x - capture.x.mean(0), capture.d - capture.d.mean()
        self.floor = max(float(np.var(self.d)), 1e-30) * 10 ** (-DEEPEST_DB / 10)
        self.trust = np.ones(capture.samples)
        """What each sample counts for: less where something that x does not explain is loud."""
        self.drift = 0.0
        """The samples by which d falls behind x in each sample, where that matters."""
        folded = job.design.build.array.time_shared
        most_taps = min(
            MAX_TAPS if folded else MAX_UNFOLDED_TAPS, MAX_TOTAL_TAPS // job.lines.columns
        )
        self.limits = Limits(job.earliest_lag, most_taps, job.tolerance, self.floor)
        self._steady_d = self.d
        self._search = self._searching(self.d)
        self._own = self._search.fit(window_start(job.design), job.lines.taps)
        self.arrivals = self._find_arrivals()
        self._best = self._widest(self._own)
        self._with_drift = self._best
        self._take_out_drift()
        left = self._best.error
        self.holds_wanted_signal = job.wants_the_rest or (
            left > _WANTED_SHARE * (self._search.power - left)
        )
        if self.is_related:
            self._trust_the_pauses()

    @property
    def is_related(self) -> bool:
        return self.arrivals is not None or self._best.error < 0.98 * self._search.power

    @cached_property
    def best(self) -> FixedFilter:
        """The best fixed filter, of any length, with any drift taken out."""
        return self._search.on_all_frames(self._best)

    @cached_property
    def explained(self) -> Values:
        """Its output."""
        output = self.best.output(self.x)
        return without_drift(output, -self.drift / (1 - self.drift)) if self.drift else output

    @property
    def own_window_db(self) -> float:
        """The ERLE of the best fixed filter on the design's own taps."""
        return ratio_db(self._search.power, self._own.error)

    @property
    def drift_costs_db(self) -> tuple[float, float]:
        """A fixed filter's ERLE with the drift, and without."""
        power = self._search.power
        return ratio_db(power, self._with_drift.error), ratio_db(power, self._best.error)

    @property
    def own_window_suffices(self) -> bool:
        return self._search.is_near(self._own, self._best) and not self.drift

    @cached_property
    def needed(self) -> FixedFilter:
        """The shortest filter that comes near the best, and room for the drift."""
        found = self._search.trimmed(self._best, move_start=self.job.may_move_window).path
        creep = round(self.drift * self.capture.samples)
        return found.over(
            max(found.start + min(creep, 0), self.limits.earliest), found.taps + abs(creep)
        )

    def start_for(self, taps: int) -> int:
        """The first lag of the best window of so many taps."""
        if taps == self.job.lines.taps and self.own_window_suffices:
            return window_start(self.job.design)
        needed = self.needed
        if not self.job.may_move_window:
            return needed.start
        if taps >= needed.taps:
            return self.job.placed(needed.start, taps - needed.taps)
        energy = np.cumsum(np.pad(needed.energies, (1, 0)))
        return needed.start + int(np.argmax(energy[taps:] - energy[:-taps]))

    def _searching(self, d: Values) -> WindowSearch:
        trust, fitted = self.trust.copy(), self.capture.fitted
        trust[fitted.stop :] = 0
        if fitted.stop > _MOST_ROWS:
            energy = np.cumsum(squares(self.x[fitted]).sum(1))
            first = int(np.argmax(energy[_MOST_ROWS:] - energy[:-_MOST_ROWS]))
            trust[:first] = trust[first + _MOST_ROWS :] = 0
        return WindowSearch(self.x, d, trust, self.limits)

    def _find_arrivals(self) -> Arrivals | None:
        found = self.job.find_arrivals(self.x, self.d)
        own = self._own.path
        does_well = self._own.error < self._search.power / 100
        if found and does_well and found.share_outside(own.start, own.taps) > 0.1:
            # The taps could not have done so well: x repeats, and these are copies of the echo.
            return found.inside(own.start, own.taps)
        return found

    def _widest(self, found: Candidate) -> Candidate:
        search = self._search
        if self.arrivals:
            first, last, peak = self.job.lags_of(self.arrivals)
            found = search.covering(first, last, peak, found)
        found = search.grown(found)
        # A faint echo, far from the main one, shows only once that is gone.
        path = found.path
        if self.job.may_move_window and (
            faint := find_arrivals(self.x, (self._steady_d - path.output(self.x))[:, None])
        ):
            first, last = min(faint.span[0], path.start), max(faint.span[1], path.end - 1)
            found = search.covering(first, last, _peak(path), found)
        return found

    def _take_out_drift(self) -> None:
        best, samples = self._best, self.capture.samples
        if not self.job.may_move_window or best.error < 10 * self.floor or np.iscomplexobj(self.d):
            return
        lag = self.job.lags_of(self.arrivals)[2] if self.arrivals else _peak(best.path)
        strongest = int(np.argmax(np.sum(best.path.weights**2, 1) * np.var(self.x, 0)))
        drift = find_drift(self.x[:, strongest], self.d, lag, best.path.taps)
        if abs(drift) * samples < 0.01:
            return
        steady = without_drift(self.d, drift)
        search, creep = self._searching(steady), int(abs(drift) * samples)
        found = search.fit(best.path.start - creep, best.path.taps + 2 * creep, best)
        if ratio_db(best.error, found.error) > _DRIFT_MATTERS_DB:
            self.drift = drift + drift_left(found.path.output(self.x), steady)
            self._steady_d = without_drift(self.d, self.drift)
            self._search = search = self._searching(self._steady_d)
            self.arrivals = self.job.find_arrivals(self.x, self._steady_d)
            self._best = self._widest(search.fit(found.path.start, found.path.taps, found))

    def _trust_the_pauses(self) -> None:
        """What x leaves behind is plainest where a talker or a wanted signal is quiet."""
        rest = squares(self._steady_d - self._best.path.output(self.x))
        edges = np.arange(0, len(rest), _FRAME)
        counts = np.diff(edges, append=len(rest))
        power = np.add.reduceat(rest, edges) / counts
        if not self.holds_wanted_signal and power.mean() < 2 * np.median(power) + self.floor:
            return
        trust = np.repeat(1 / (power + power.mean() / 10 + self.floor), counts)
        self.trust = trust / trust.mean()
        tolerance = min(self.limits.tolerance, _TOLERANCE_BESIDE_A_WANTED_SIGNAL)
        if self.holds_wanted_signal and not self.job.wants_the_rest:
            self.limits = replace(self.limits, tolerance=tolerance)
        self._search = search = self._searching(self._steady_d)
        self._own, best = (
            search.fit(found.path.start, found.path.taps, found)
            for found in (self._own, self._best)
        )
        self._best = search.grown(best if search.is_better(best, self._own) else self._own)


def _peak(path: FixedFilter) -> int:
    return min(path.start + int(np.argmax(path.energies)), MAX_DELAY)
