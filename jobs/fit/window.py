"""Which lags of x matter to d, judged on samples that the fixed filter was not fitted on."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...signals.iq import Values, squares
from ...signals.least_squares import FixedFilter, least_squares
from ...signals.stimuli import Reals

_FEWEST_ROWS_A_TAP = 6
_LEAST_GROWTH = 16
# Of every so many frames, one judges.
_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Candidate:
    path: FixedFilter
    error: float
    """The mean square on the frames that judge."""


@dataclass(frozen=True)
class Limits:
    earliest: int
    """The first lag that a window may have."""
    most_taps: int
    tolerance: float
    """The share by which a shorter window may raise the error."""
    floor: float
    """An error that counts as none."""


class WindowSearch:
    """`trust` weighs each sample, and is zero where it may not be used."""

    def __init__(self, x: Values, d: Values, trust: Reals, limits: Limits) -> None:
        self._x, self._d, self._trust, self._limits = x, d, trust, limits
        rows = int(np.count_nonzero(trust))
        frame = min(max(rows // (16 * _FOLDS), 1), 1024)
        judges = np.arange(len(d)) // frame % _FOLDS == _FOLDS - 1
        self._fitting, self._judging = trust * ~judges, trust * judges
        self._most_taps = max(min(limits.most_taps, rows // (_FEWEST_ROWS_A_TAP * x.shape[1])), 1)
        self.power = self._mean_square(d)
        """The error of no filter."""

    def fit(self, start: int, taps: int, guess: Candidate | None = None) -> Candidate:
        start, taps = max(start, self._limits.earliest), max(taps, 1)
        nothing = FixedFilter(start, np.zeros((self._x.shape[1], taps)))
        first = guess.path.over(start, taps) if guess else nothing
        path = least_squares(self._x, self._d, self._fitting, first)
        return Candidate(path, self._mean_square(self._d - path.output(self._x)))

    def on_all_frames(self, found: Candidate) -> FixedFilter:
        return least_squares(self._x, self._d, self._trust, found.path)

    def covering(self, first: int, last: int, peak: int, known: Candidate) -> Candidate:
        """Those lags and a few more, or as many as there may be; `known` if it does as well."""
        margin = _LEAST_GROWTH // 2
        start = max(first - margin, peak - self._most_taps // 2)
        taps = min(last + margin + 1 - start, self._most_taps)
        if known.path.start <= first and last < known.path.end:
            return known
        found = self.fit(start, taps)
        return found if self.is_better(found, known) else known

    def grown(self, found: Candidate) -> Candidate:
        """Longer, at either end, for as long as that helps."""
        while (room := self._most_taps - found.path.taps) > 0:
            start, taps = found.path.start, found.path.taps
            later = min(max(taps, _LEAST_GROWTH), room)
            sooner = min(max(taps // 4, _LEAST_GROWTH), room, start - self._limits.earliest)
            options = [(start, taps + later), *[(start - sooner, taps + sooner)] * (sooner > 0)]
            longer = (self.fit(*option, found) for option in options)
            if not (better := next((c for c in longer if self.is_better(c, found)), None)):
                break
            found = better
        return found

    def trimmed(self, found: Candidate, *, move_start: bool = True) -> Candidate:
        """The shortest part of it that is within the tolerance."""
        limits = self._limits
        # Where little is explained, a share of the error could be all of that.
        spare = min(limits.tolerance * (found.error + limits.floor), self.power / 100)
        start, most = found.path.start, found.error + spare

        def shortest(whole: Candidate, start_of: Callable[[int], int], most: float) -> Candidate:
            lengths = _lengths(whole.path.taps)
            tried = {whole.path.taps: whole}

            def suffices(taps: int) -> bool:
                tried[taps] = self.fit(start_of(taps), taps, whole)
                return tried[taps].error <= most

            return tried[
                lengths[bisect.bisect_left(lengths, True, hi=len(lengths) - 1, key=suffices)]
            ]

        if not move_start:
            return shortest(found, lambda taps: start, most)
        # The end comes first, so that a tone, which any lags will serve, keeps the earliest.
        found = shortest(found, lambda taps: start, most - spare / 4)
        return shortest(found, lambda taps: found.path.end - taps, found.error + spare / 4)

    def is_near(self, found: Candidate, best: Candidate) -> bool:
        return found.error <= best.error + self._limits.tolerance * (
            best.error + self._limits.floor
        )

    def is_better(self, found: Candidate, known: Candidate) -> bool:
        margin = self._limits.tolerance / 4 * (found.error + self._limits.floor)
        return found.error < known.error - margin

    def _mean_square(self, values: Values) -> float:
        return float(self._judging @ squares(values) / (self._judging.sum() or 1))


def _lengths(most: int) -> list[int]:
    """Rising, about 3% apart."""
    return sorted({*(math.ceil(1.03**n) for n in range(int(math.log(most, 1.03)))), most})
