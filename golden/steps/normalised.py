"""μ·e over the energy in the delay lines. A divisor here is its logarithm."""

from fractions import Fraction

from ...design.structure import Normalised, Structure
from ..arithmetic import Codes, cut, exactly, magnitude
from .base import Filtered, Step
from .level import Level
from .logarithm import POWER_TABLE, log2


class NormalisedStep(Step):
    rule: Normalised

    def __init__(self, rule: Normalised, structure: Structure) -> None:
        super().__init__(rule, structure)
        self.level = Level(structure)

    def tap_inputs(self, lines: Codes) -> Codes:
        self.level.observe(lines)
        return super().tap_inputs(lines)

    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        if mu == 0 or self.level.energy < self.rule.regularisation >> 8:
            return Fraction(0)
        divisor = self._lms_divisor() if lms_step else self._proportionate_divisor(filtered)
        octave, index = divmod(log2(mu) - divisor, 32)
        return exactly(filtered.e * POWER_TABLE[index], self.rule.shift + 6 - octave)

    def _lms_divisor(self) -> int:
        energy = self.level.energy + self.rule.regularisation
        return log2(energy) - 64 * self.structure.formats.sample.fraction

    def _proportionate_divisor(self, filtered: Filtered) -> int:
        formats, taps = self.structure.formats, len(filtered.weights)
        assert self.rule.epsilon_shift is not None
        fraction = formats.coefficient.fraction
        epsilons = max(1, cut(taps, self.rule.epsilon_shift - fraction))
        weight_sum = int(magnitude(cut(filtered.weights, formats.guard_bits)).sum())
        weights = log2(weight_sum + epsilons) - 32 * fraction
        # Past Σ|w| = 8 the echo is loud and x likely quiet, so δ's share grows no further.
        bare = log2(self.level.energy) - 64 * formats.sample.fraction + weights
        main = max(self._lms_divisor() + min(weights, 3 * 32), bare) - log2(taps)
        # One loud sample on one large weight would otherwise overshoot: peak·Σ|w·x| / 4.
        least = log2(self.level.peak) + log2(int(magnitude(filtered.terms).sum()))
        return max(main, least - 32 * (formats.sample.fraction + formats.term.fraction + 2))
