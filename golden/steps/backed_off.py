"""μ·e with a step that is halved, once or more, while x is like a constant or a tone."""

import numpy as np

from ...design.structure import BackedOff, Structure
from ..arithmetic import Codes, cut, magnitude
from .base import Filtered
from .fixed import FixedStep


class BackedOffStep(FixedStep):
    rule: BackedOff

    def __init__(self, rule: BackedOff, structure: Structure) -> None:
        super().__init__(rule, structure)
        rows = structure.lines.inputs * structure.parts
        self._was_negative = np.zeros((rows, max(rule.lags)), bool)
        self._correlations = np.zeros((rows, len(rule.lags)), np.int64)
        self._halvings = self._waited = 0

    def take_turn(self, lines: Codes) -> None:
        rule = self.rule
        x = cut(lines[:, :1], rule.dropped_bits)
        self._correlations -= cut(self._correlations, rule.average_bits)
        self._correlations += np.where(self._was_negative[:, np.subtract(rule.lags, 1)], ~x, x)
        self._was_negative = np.column_stack([x < 0, self._was_negative[:, :-1]])

        strongest = magnitude(cut(self._correlations, rule.average_bits)).max()
        wanted = sum(int(strongest) >= threshold for threshold in rule.thresholds)
        self._waited += 1
        if wanted >= self._halvings or self._waited == rule.hold:
            self._halvings, self._waited = max(wanted, self._halvings - 1), 0

    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> int:
        return super().mu_e(filtered, mu >> self._halvings, lms_step)
