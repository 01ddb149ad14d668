"""The carrier loop: its phase, and the turns of y and e by that phase."""

import math
from collections import deque

from ...design.receiver import Carrier
from ..arithmetic import cut, magnitude, round_half_up


class CarrierLoop:
    def __init__(self, rule: Carrier) -> None:
        self._rule, self._frequency = rule, 0
        self._phases = deque([0] * rule.lag, rule.lag)

    def turned(self, value: list[int], sense: int) -> list[int]:
        """Forwards by this sample's phase for a `sense` of 1, and backwards for −1."""
        rule, (i, q) = self._rule, value
        step = cut(self._phases[0], rule.phase_bits - rule.table_bits)
        angle = math.tau * (step + 0.5) / 2**rule.table_bits
        cos, sin = (round(rule.phasor.max * f(sense * angle)) for f in (math.cos, math.sin))
        exact = i * cos - q * sin, i * sin + q * cos
        return [round_half_up(part, rule.phasor.fraction) for part in exact]

    def track(self, y: list[int], e: list[int]) -> None:
        target = [part + error for part, error in zip(y, e, strict=True)]
        error = _flipped(e[0], target[1]) - _flipped(e[1], target[0])
        self._advance(error, self._rule.tracking.phase, error << self._rule.tracking.frequency)

    def acquire(self, y: list[int], is_corner: bool) -> None:
        rule = self._rule
        error = (_flipped(y[1], y[0]) - _flipped(y[0], y[1])) * is_corner
        change = (error << rule.acquiring.frequency) - cut(self._frequency, rule.leak_shift)
        self._advance(error, rule.acquiring.phase, change)

    def _advance(self, error: int, shift: int, change: int) -> None:
        rule = self._rule
        phase = self._phases[-1] + self._frequency + (error << shift)
        self._phases.append(phase % (1 << rule.phase_bits))
        if magnitude(self._frequency + change) < 1 << rule.frequency_bits - 1:
            self._frequency += change


def _flipped(value: int, by: int) -> int:
    return -value - 1 if by < 0 else value
