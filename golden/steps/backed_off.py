"""μ·e with a step that is halved, once or more, while x is like a constant or a tone."""

from fractions import Fraction

import numpy as np

from ...design.structure import BackedOff, Structure
from ..arithmetic import Codes, cut, magnitude
from .base import Filtered
from .fixed import FixedStep


class BackedOffStep(FixedStep):
    rule: BackedOff

    def __init__(self, rule: BackedOff, structure: Structure) -> None:
        super().__init__(rule, structure)
        # Each meter is an age in the delay line, and a lag.
        meters = [(0, lag) for lag in rule.lags] + [(age, rule.lags[0]) for age in rule.ages]
        self._ages, self._lags = np.transpose(meters)
        shape = (structure.lines.inputs * structure.parts, len(meters))
        self._was_negative = np.zeros((max(rule.lags), *shape), bool)
        self._correlations = np.zeros(shape, np.int64)
        self._halvings = self._waited = 0

    def take_turn(self, lines: Codes) -> None:
        rule = self.rule
        x = cut(lines[:, self._ages], rule.dropped_bits)
        was_negative = self._was_negative[self._lags - 1, :, np.arange(len(self._lags))].T
        self._correlations -= cut(self._correlations, rule.average_bits)
        self._correlations += np.where(was_negative, ~x, x)
        self._was_negative = np.concatenate([[x < 0], self._was_negative[:-1]])

        strongest = magnitude(cut(self._correlations, rule.average_bits)).max()
        wanted = sum(int(strongest) >= threshold for threshold in rule.thresholds)
        self._waited += 1
        if wanted >= self._halvings or self._waited == rule.hold:
            self._halvings, self._waited = max(wanted, self._halvings - 1), 0

    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        return super().mu_e(filtered, mu >> self._halvings, lms_step)
