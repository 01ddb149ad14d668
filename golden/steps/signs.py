"""The steps that take only the sign of e."""

from ..arithmetic import round_half_even
from .base import Filtered, Step


class ErrorSignStep(Step):
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> int:
        return _sign(filtered.e * mu)


class SignedStep(Step):
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> int:
        shift = self.rule.shift - self.structure.formats.sample.fraction
        return round_half_even(_sign(filtered.e) * mu, shift)


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)
