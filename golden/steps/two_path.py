"""A normalised step, with foreground weights that make the output in double talk."""

import numpy as np

from ..arithmetic import Codes
from .base import Filter, Filtered
from .double_talk import DoubleTalkDetector
from .normalised import NormalisedStep


class TwoPathStep(NormalisedStep):
    _foreground: Codes
    _detector: DoubleTalkDetector

    @property
    def stand_in(self) -> Codes | None:
        return self._foreground if self._detector.protecting else None

    def mu_e(self, background: Filtered, mu: int, lms_step: bool) -> int:
        return super().mu_e(background, mu >> self._detector.settled, lms_step)

    def review(self, background: Filtered, filter_with: Filter) -> Codes | None:
        foreground = filter_with(self._foreground)
        save, restore = self._detector.detect(background.e, foreground.e, self.level)
        if save:
            self._foreground = background.weights.copy()
        return self._foreground.copy() if restore else None

    def restart(self) -> None:
        self._foreground = np.array(self.structure.initial_weights, np.int64)
        self._detector = DoubleTalkDetector(self.structure.formats.sample, self.rule.regularisation)

    def load(self, address: int, code: int) -> None:
        self._foreground[address] = code
