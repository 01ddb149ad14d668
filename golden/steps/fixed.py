"""μ·e as it is."""

from ..arithmetic import round_half_even
from .base import Filtered, Step


class FixedStep(Step):
    def mu_e(self, background: Filtered, mu: int, lms_step: bool) -> int:
        return round_half_even(background.e * mu, self.rule.shift)
