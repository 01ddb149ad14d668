"""Symbol-spaced channels of wired links, at unit gain."""

import numpy as np
from numpy.typing import ArrayLike

from .stimuli import Reals


def proakis_a() -> Reals:
    """Channel A of Proakis's Digital Communications: a telephone line of good quality."""
    return _unit([0.04, -0.05, 0.07, -0.21, -0.5, 0.72, 0.36, 0, 0.21, 0.03, 0.07])


def raised_cosine(width: float) -> Reals:
    """Haykin's three-tap channel. Its eigenvalue spread is 6 at a width of 2.9 and 47 at 3.5."""
    return _unit(1 + np.cos(2 * np.pi * np.array([-1, 0, 1]) / width))


def multipath(gains: dict[int, float]) -> Reals:
    """One path at each delay of `gains`."""
    return _unit([gains.get(delay, 0) for delay in range(max(gains) + 1)])


def drift(symbols: Reals, response: Reals, delay: int, change: Reals) -> Reals:
    """What a receiver also hears when the path at `delay` changes by the fraction `change`."""
    return change * response[delay] * np.pad(symbols, (delay, 0))[: len(symbols)]


def _unit(response: ArrayLike) -> Reals:
    return np.asarray(response, np.float64) / np.linalg.norm(response)
