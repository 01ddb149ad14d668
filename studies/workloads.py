"""What a design is tried on: made-up signals through a channel, or excerpts of a recording."""

import sys
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from ..design import Design
from ..signals import channels, stimuli
from ..signals.stimuli import Reals

# Gaussian input fits full scale at four standard deviations.
_GAUSSIAN_UP_TO_RMS = 0.25
_ACTIVITY_BLOCK = 64


class Use(IntEnum):
    """Each use has trials of its own. Those for judging share no sample with the others."""

    SEARCH = 0
    SELECT = 1
    JUDGE = 2


@dataclass(frozen=True, eq=False)
class Trial:
    """Reals: x has shape (n, inputs). The first `lead` samples only fill the delay lines."""

    x: Reals
    d: Reals
    lead: int = 0


@dataclass(frozen=True, eq=False)
class Channel:
    """White input through `response`, of shape (inputs, length), with noise.

    For a design with a slicer it is a link: d is the symbols, and x what arrives.
    """

    response: Reals
    snr_db: float
    seed: int = 0

    def longest(self, use: Use) -> int:
        return sys.maxsize

    def level(self, design: Design) -> float:
        """The RMS of x."""
        if not design.slicer_levels:
            return design.input_rms
        symbol_power = np.mean(np.square(design.slicer_levels))
        return float(np.sqrt(symbol_power * np.sum(self.response**2) / design.inputs))

    def trials(
        self, design: Design, use: Use, count: int, samples: int, *, speech_like: bool = False
    ) -> list[Trial]:
        make = self._link if design.slicer_levels else self._speech if speech_like else self._white
        seeds = ([self.seed, use, run] for run in range(count))
        return [make(np.random.default_rng(seed), design, samples) for seed in seeds]

    def optimum(self, design: Design) -> tuple[Reals, float] | None:
        """The weights that the taps should reach, and the energy of what lies outside them."""
        return _in_window(self.response, design)

    def _white(self, rng: np.random.Generator, design: Design, samples: int) -> Trial:
        shape = (samples, design.inputs)
        if design.input_rms <= _GAUSSIAN_UP_TO_RMS:
            return self._received(rng, design.input_rms * rng.normal(size=shape))
        return self._received(rng, stimuli.pam(rng, shape) * design.input_rms * 8**0.5)

    def _speech(self, rng: np.random.Generator, design: Design, samples: int) -> Trial:
        """A sharp resonance that swells and fades: what makes speech hard for a normalised step."""
        x = lfilter([1], [1, -1.8, 0.9], rng.normal(size=(samples, design.inputs)), axis=0)
        x *= np.sin(np.pi * (np.arange(samples) / 1600 + rng.random()))[:, None] ** 2
        return self._received(rng, x * min(design.input_rms / x.std(), 1 / np.abs(x).max()))

    def _received(self, rng: np.random.Generator, x: Reals) -> Trial:
        x = x.clip(-1, 1)
        return Trial(x, channels.received(rng, x, self.response.ravel(), self.snr_db))

    def _link(self, rng: np.random.Generator, design: Design, samples: int) -> Trial:
        symbols = stimuli.pam(rng, samples, design.slicer_levels)
        arrived = [channels.received(rng, symbols, path, self.snr_db) for path in self.response]
        return Trial(np.column_stack(arrived).clip(-1, 1), symbols)


@dataclass(frozen=True, eq=False)
class Recorded:
    """A user's x, of shape (n, inputs), and d, with the true `response` where it is known.

    The first half of the time in which x is active is for tuning, and the second for judging.
    """

    x: Reals
    d: Reals
    response: Reals | None = None
    seed: int = 0

    def longest(self, use: Use) -> int:
        """Excerpts leave some room, so that they can start at different places."""
        start, end = self._half(use)
        return (end - start) * 3 // 4

    def level(self, design: Design) -> float:
        return float(np.sqrt(np.mean(self.x**2)))

    def trials(self, design: Design, use: Use, count: int, samples: int) -> list[Trial]:
        first, end = self._half(use)
        starts = self._active[(self._active >= first) & (self._active <= end - samples)]
        shift = np.random.default_rng([self.seed, use]).random()
        chosen = starts[((np.arange(count) + shift) * len(starts) / count).astype(int)]
        memory = max(design.bulk_delay + design.taps, design.reference_delay)
        trials = []
        for start in np.unique(chosen).tolist():
            lead = min(start, memory)
            span = slice(start - lead, start + samples)
            trials.append(Trial(self.x[span], self.d[span], lead))
        return trials

    def optimum(self, design: Design) -> tuple[Reals, float] | None:
        return _in_window(self.response, design)

    def _half(self, use: Use) -> tuple[int, int]:
        middle = int(self._active[len(self._active) // 2])
        first, last = self._active[[0, -1]].tolist()
        return (middle, last + 1) if use == Use.JUDGE else (first, middle)

    @cached_property
    def _active(self) -> np.ndarray:
        """The samples in blocks that are within 20 dB of the mean level of x."""
        energy = np.add.reduceat(np.sum(self.x**2, 1), np.arange(0, len(self.x), _ACTIVITY_BLOCK))
        active = np.repeat(energy >= energy.mean() / 100, _ACTIVITY_BLOCK)
        return np.flatnonzero(active[: len(self.x)])


Workload = Channel | Recorded


def _in_window(response: Reals | None, design: Design) -> tuple[Reals, float] | None:
    if response is None or design.slicer_levels:
        return None
    delayed = np.pad(response, ((0, 0), (design.reference_delay, design.bulk_delay + design.taps)))
    inside = delayed[:, design.bulk_delay : design.bulk_delay + design.taps].flatten()
    return inside, max(0.0, float(np.sum(response**2) - np.sum(inside**2)))
