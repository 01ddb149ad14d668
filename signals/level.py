"""How loud an input is, in the ways that decide whether a fixed step is stable."""

import math

import numpy as np

from .stimuli import Reals

_SHORTEST_FRAME = 64


class LevelMeter:
    """Measures blocks of shape (n, inputs) in frames as long as a delay line of `taps`.

    Every level is an RMS, averaged over the inputs.
    """

    def __init__(self, taps: int, *, find_tones: bool = False) -> None:
        self._taps, self._find_tones = taps, find_tones
        self._frames = 0
        self._power_sum = self._squared_power_sum = self._top_power = 0.0
        self.strongest_tone = 0.0
        """The most power that a frame had at one frequency: its largest eigenvalue, nearly."""

    def add(self, x: Reals) -> None:
        length = self._taps * math.ceil(_SHORTEST_FRAME / self._taps)
        if not self._frames:
            length = min(length, len(x))
        frames = x[: len(x) // length * length].reshape(-1, length, x.shape[1])
        if not len(frames):
            return
        power = np.einsum("fsi,fsi->f", frames, frames) / frames[0].size
        self._frames += len(frames)
        self._power_sum += power.sum()
        self._squared_power_sum += np.square(power).sum()
        self._top_power = max(self._top_power, power.max())
        if self._find_tones and length % self._taps == 0:
            lines = frames.reshape(len(frames), -1, self._taps, x.shape[1])
            spectra = np.abs(np.fft.rfft(lines, 2 * self._taps, axis=2)) ** 2 / self._taps
            self.strongest_tone = max(self.strongest_tone, spectra.mean(1).sum(-1).max())

    @property
    def mean(self) -> float:
        return math.sqrt(self._power_sum / self._frames)

    @property
    def loud(self) -> float:
        """The level of the loud stretches: each frame counts by its power, so pauses do not."""
        return math.sqrt(self._squared_power_sum / (self._power_sum or 1))

    @property
    def loudest(self) -> float:
        return math.sqrt(self._top_power)
