"""The constant-modulus error, and the detector that tells when the eye is open."""

from ...design.receiver import Blind
from ..arithmetic import cut, magnitude, round_half_up


def power(rule: Blind, y: list[int]) -> int:
    return sum(cut(part * part, rule.power_shift) for part in y)


def constant_modulus_error(rule: Blind, y: list[int]) -> list[int]:
    """Before its limit."""
    dispersion = max(rule.modulus - power(rule, y), -(1 << rule.dispersion_bits - 1))
    return [round_half_up(part * dispersion, rule.error_shift) for part in y]


class LockDetector:
    def __init__(self, rule: Blind) -> None:
        self._rule, self.locked = rule, False
        self._size, self._total = rule.closes, rule.closes << rule.average_bits

    def observe(self, e: list[int], idle: bool) -> None:
        rule, halvings = self._rule, int(idle and self.locked)
        mean = cut(self._total, rule.average_bits)
        self.locked = mean < (rule.closes if self.locked else rule.opens)
        self._total += self._size - mean
        self._size = sum(cut(magnitude(part), rule.dropped_bits) for part in e) >> halvings
