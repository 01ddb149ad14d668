"""A step that follows the filter's own uncertainty. Ratios and products here are logarithms."""

from fractions import Fraction

import numpy as np

from ...design.structure import Kalman, Structure
from .. import tap
from ..arithmetic import Codes, cut, exactly, magnitude, round_half_up
from ..updates.ssslms import flip
from .base import Filtered, Step
from .emphasis import Emphasis
from .logarithm import POWER_TABLE, log2
from .uncertainty import Uncertainty


class KalmanStep(Step):
    rule: Kalman

    def __init__(self, rule: Kalman, structure: Structure) -> None:
        super().__init__(rule, structure)
        self._lines = np.zeros((structure.lines.inputs, structure.lines.taps), np.int64)

    def restart(self) -> None:
        self._emphasis, self._uncertainty = Emphasis(self.rule), Uncertainty(self.rule)
        self._epsilon_octave, self._peak_octave = self.rule.least_epsilon, 0
        self._error_level = 0
        self.protecting = False

    def tap_inputs(self, lines: Codes) -> Codes:
        before, self._lines = self._lines, lines
        return self._emphasis.of_lines(lines, before).ravel()

    def total(self, terms: Codes) -> int:
        return self._emphasis.undone(int(terms.sum()))

    def regressors(self, filtered: Filtered, lms_step: bool) -> Codes:
        scale = self._epsilon_octave, self._regressor_shift
        return scaled_regressors(self.structure, filtered.weights, filtered.x, lms_step, *scale)

    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        rule, formats = self.rule, self.structure.formats
        e = self._emphasis.of_error(filtered.e, formats.sample)
        self._follow_level(filtered.e)
        self._uncertainty.correlate(e, int(filtered.terms.sum()))

        peak = _peak(filtered)
        excitation = log2(int(magnitude(self.regressors(filtered, lms_step)).sum())) + log2(peak)
        mean_weight = self._mean_weight(filtered)
        predicted = self._uncertainty.value + excitation + 32 * self._regressor_shift - mean_weight
        wanted = predicted - 2 * log2(self._error_level) + rule.wanted_offset
        largest = log2(mu) - 32 * (rule.lms_fraction if lms_step else rule.ssslms_fraction)
        step = min(wanted, largest)

        idle = mu == 0 or peak < rule.least_peak
        self.protecting = not idle and wanted < largest - rule.protecting
        if idle:
            return Fraction(0)
        uncertainty, coloured = self._uncertainty, self._emphasis.on
        fall = uncertainty.fall(step, mean_weight, coloured=coloured, protecting=self.protecting)
        rise = uncertainty.rise(mean_weight, blank=self._weight_sum(filtered) == 0)
        uncertainty.move(rise * (wanted < largest) - fall)
        octave, index = divmod(step - excitation, 32)
        fraction = formats.regressor_ssslms.fraction + formats.gain_ssslms.fraction
        return exactly(e * POWER_TABLE[index], 5 - fraction - octave)

    def end_sample(self, filtered: Filtered) -> None:
        self._emphasis.last_e = filtered.e
        self._epsilon_octave = cut(self._mean_weight(filtered), 5) - 1
        self._peak_octave = cut(log2(_peak(filtered)), 5)

    @property
    def _regressor_shift(self) -> int:
        """It makes ε times the last sample's peak about 1."""
        fraction = self.structure.formats.regressor_ssslms.fraction
        return self._epsilon_octave + self._peak_octave - fraction

    def _weight_sum(self, filtered: Filtered) -> int:
        return int(magnitude(cut(filtered.weights, self.structure.formats.guard_bits)).sum())

    def _mean_weight(self, filtered: Filtered) -> int:
        mean = log2(self._weight_sum(filtered)) - log2(len(filtered.weights))
        return max(mean, 32 * (self.rule.least_epsilon + 1))

    def _follow_level(self, e: int) -> None:
        """It rises at once when the near end speaks, and falls slowly."""
        rule = self.rule
        gap = (2 * magnitude(e) + 1 << rule.release_bits - 1) - self._error_level
        self._error_level += cut(gap, rule.release_bits if gap < 0 else rule.attack_bits)


def scaled_regressors(
    structure: Structure, weights: Codes, x: Codes, lms_step: bool, octave: int, shift: int
) -> Codes:
    """ε is 2 to the `octave` codes of a coefficient, and `shift` bits are rounded off."""
    epsilon_x, target = x << octave, structure.formats.regressor_ssslms
    if lms_step:
        exact = 2 * epsilon_x
    else:
        exact = flip(tap.products(structure, weights, x), weights)
        exact += epsilon_x * (not structure.update.vanishes_at_zero)
    # Limited first as well, so that a shift upwards stays within 64 bits.
    exact = np.clip(exact, target.min, target.max) if shift < 0 else exact
    return np.clip(round_half_up(exact, shift), target.min, target.max)


def _peak(filtered: Filtered) -> int:
    return int(magnitude(filtered.x).max())
