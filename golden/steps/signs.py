"""The steps that take only the sign of e."""

from fractions import Fraction

from ..arithmetic import exactly
from .base import Filtered, Step


class ErrorSignStep(Step):
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        return Fraction(_sign(filtered.e * mu))


class SignedStep(Step):
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        shift = self.rule.shift - self.structure.formats.sample.fraction
        return exactly(_sign(filtered.e) * mu, shift)


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)
