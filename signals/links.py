"""Channels of wired and radio links, at unit gain. They are symbol-spaced unless they say so."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from .iq import Values
from .stimuli import Reals

PULSE_LEAD = 6
"""The symbols by which a radio's pulse starts before its peak."""


def proakis_a() -> Reals:
    """Channel A of Proakis's Digital Communications: a telephone line of good quality."""
    return _unit([0.04, -0.05, 0.07, -0.21, -0.5, 0.72, 0.36, 0, 0.21, 0.03, 0.07])


def raised_cosine(width: float) -> Reals:
    """Haykin's three-tap channel. Its eigenvalue spread is 6 at a width of 2.9 and 47 at 3.5."""
    return _unit(1 + np.cos(2 * np.pi * np.array([-1, 0, 1]) / width))


def multipath(gains: dict[int, float]) -> Reals:
    """One path at each delay of `gains`."""
    return _unit([gains.get(delay, 0) for delay in range(max(gains) + 1)])


def radio(
    paths: Mapping[float, complex], samples_per_symbol: int, roll_off: float = 0.35
) -> Values:
    """A root-raised-cosine pulse over `paths`: gains by delay, in symbols after `PULSE_LEAD`."""
    symbols = 2 * PULSE_LEAD + math.ceil(max(paths))
    times = np.arange(symbols * samples_per_symbol + 1) / samples_per_symbol - PULSE_LEAD
    pulse = sum(gain * _root_raised_cosine(times - lag, roll_off) for lag, gain in paths.items())
    return pulse * samples_per_symbol**0.5 / np.linalg.norm(pulse)


def modulated(symbols: Values, response: Values, samples_per_symbol: int = 1) -> Values:
    """The sum of each symbol's pulse `response`, which has so many samples a symbol."""
    phases = np.pad(response, (0, samples_per_symbol))
    each = (phases[phase::samples_per_symbol] for phase in range(samples_per_symbol))
    return np.column_stack([np.convolve(symbols, taps)[: len(symbols)] for taps in each]).ravel()


def carrier(samples: int, cycles_a_sample: float, turns: float = 0) -> Values:
    return np.exp(2j * np.pi * (cycles_a_sample * np.arange(samples) + turns))


def drift(symbols: Reals, response: Reals, delay: int, change: Reals) -> Reals:
    """What a receiver also hears when the path at `delay` changes by the fraction `change`."""
    return change * response[delay] * np.pad(symbols, (delay, 0))[: len(symbols)]


def _root_raised_cosine(times: Reals, roll_off: float) -> Reals:
    """As three sincs, which have no pole to step around."""
    upper = np.cos(np.pi * (times + 0.25)) * np.sinc(roll_off * times + 0.25)
    lower = np.cos(np.pi * (times - 0.25)) * np.sinc(roll_off * times - 0.25)
    return (1 - roll_off) * np.sinc((1 - roll_off) * times) + roll_off * (upper + lower)


def _unit(response: ArrayLike) -> Reals:
    return np.asarray(response, np.float64) / np.linalg.norm(response)
