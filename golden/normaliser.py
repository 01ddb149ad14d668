"""The normalised step. Division is a subtraction of logarithms, each in 32nds of an octave."""

import math

import numpy as np

from ..design import Design
from .arithmetic import round_half_even
from .tap import Codes

LOG_TABLE = tuple(round(32 * math.log2(1 + index / 32)) for index in range(32))
POWER_TABLE = tuple(round(64 * 2 ** (index / 32)) for index in range(32))


def log2(value: int) -> int:
    """32·log₂(value), from the leading one and the five bits after it; 0 counts as 1."""
    octave = max(value, 1).bit_length() - 1
    return 32 * octave + LOG_TABLE[(value << 5 >> octave) % 32]


class Normaliser:
    def __init__(self, design: Design) -> None:
        self.design = design
        self._age = 0
        self._block_peak = 0
        self._earlier_peak = 0

    def observe(self, line: Codes) -> None:
        """Take in the delay lines, of shape (inputs, taps), after each new sample."""
        self.energy = int(np.sum(line * line))
        # The peak over this block of `taps` samples and the one before covers the whole line.
        if self._age % self.design.taps == 0:
            self._earlier_peak, self._block_peak = self._block_peak, 0
        self._block_peak = max(self._block_peak, int(_magnitude(line[:, 0]).max()))
        self.peak = max(self._block_peak, self._earlier_peak)
        self._age += 1

    def gain(self, e: int, step: int, lms_step: bool, coefficients: Codes, terms: Codes) -> int:
        """e·step / divisor in the gain's format, not yet saturated."""
        design, formats = self.design, self.design.formats
        if step == 0 or self.energy < design.regularisation_code >> 8:
            return 0
        divisor = log2(self.energy + design.regularisation_code) - 64 * formats.sample.fraction
        if not lms_step:
            fraction = formats.coefficient.fraction
            epsilons = max(1, design.total_taps << fraction >> design.epsilon_shift)
            weight_sum = int(_magnitude(coefficients).sum()) + epsilons
            weights = log2(weight_sum) - 32 * fraction
            # Past Σ|w| = 8 the echo is loud and x likely quiet, so δ's share grows no further.
            bare = log2(self.energy) - 64 * formats.sample.fraction + weights
            divisor = max(divisor + min(weights, 3 * 32), bare) - log2(design.total_taps)
            # One loud sample on one large weight would otherwise overshoot: peak·Σ|w·x| / 4.
            floor = log2(self.peak)
            floor += log2(int(_magnitude(terms).sum()))
            floor -= 32 * (formats.sample.fraction + formats.term.fraction + 2)
            divisor = max(divisor, floor)
        octave, index = divmod(log2(step) - divisor, 32)
        return round_half_even(e * POWER_TABLE[index], design.steps.gain_shift + 6 - octave)


def _magnitude(codes: Codes) -> Codes:
    """The ones'-complement magnitude, which needs no adder."""
    return np.where(codes < 0, -codes - 1, codes)
