"""Sums over a run of any length, in constant memory."""

import copy
import math

import numpy as np
from numpy.typing import NDArray

from ..results import Reals

_MOST_BINS = 600


class Bins:
    """A quantity summed in bins of `width` samples, and exactly over the first and last quarter."""

    def __init__(self, samples: int, narrowest: int = 16) -> None:
        self.width = max(math.ceil(samples / _MOST_BINS), narrowest)
        # The last bin takes what is left over, since a short one would be noisy.
        self.starts = self.width * np.arange(max(samples // self.width, 1))
        self.counts = np.diff(self.starts, append=samples)
        self.sums = np.zeros(len(self.starts))
        self.quarter = max(samples // 4, 1)
        self.tail_start = samples - self.quarter
        self.head = self.tail = 0.0

    def add(self, start: int, values: NDArray[np.number | np.bool_]) -> None:
        """A row of I and Q counts as their sum."""
        values = values if values.ndim == 1 else values.sum(1, np.float64)
        first = min(start // self.width, len(self.starts) - 1)
        bins = slice(first, math.ceil((start + len(values)) / self.width))
        edges = np.maximum(self.starts[bins] - start, 0)
        self.sums[bins] += np.add.reduceat(values, edges, dtype=np.float64)
        self.head += float(values[: max(self.quarter - start, 0)].sum())
        self.tail += float(values[max(self.tail_start - start, 0) :].sum())

    def add_squares(self, start: int, values: NDArray[np.number]) -> None:
        self.add(start, np.square(values, dtype=np.float64))

    @property
    def means(self) -> Reals:
        return self.sums / self.counts

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.counts.sum())

    @property
    def tail_mean(self) -> float:
        return self.tail / self.quarter


class Power:
    """A signal's squares, as they are and about its mean, which an offset does not change."""

    def __init__(self, samples: int) -> None:
        self.squares, self._sums = Bins(samples), (Bins(samples), Bins(samples))

    def add(self, start: int, values: NDArray[np.number]) -> None:
        self.squares.add_squares(start, values)
        for sums, part in zip(self._sums, values.reshape(len(values), -1).T, strict=False):
            sums.add(start, part)

    @property
    def about_mean(self) -> Bins:
        """Each quarter is taken about its own mean, and the bins about that of the whole."""
        centred = copy.copy(self.squares)
        for sums in self._sums:
            mean = sums.mean
            centred.sums = np.maximum(centred.sums - mean * (2 * sums.sums - mean * sums.counts), 0)
            centred.head = max(centred.head - sums.head * sums.head / sums.quarter, 0)
            centred.tail = max(centred.tail - sums.tail * sums.tail / sums.quarter, 0)
        return centred
