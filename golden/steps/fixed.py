"""μ·e as it is."""

from fractions import Fraction

from ..arithmetic import exactly
from .base import Filtered, Step


class FixedStep(Step):
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        return exactly(filtered.e * mu, self.rule.shift)
