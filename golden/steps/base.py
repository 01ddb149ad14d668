"""What the model asks of a step rule. Only `mu_e` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from ...design.structure import StepRule, Structure
from ..arithmetic import Codes


@dataclass(frozen=True)
class Filtered:
    """What one set of weights made of a sample."""

    weights: Codes
    terms: Codes
    y: int
    e: int
    decision: int
    y_clipped: bool
    e_clipped: bool


Filter = Callable[[Codes], Filtered]
"""Filters the present sample with the weights that it is given."""


class Step(ABC):
    """A reset makes a new one."""

    def __init__(self, rule: StepRule, structure: Structure) -> None:
        self.rule, self.structure = rule, structure

    @abstractmethod
    def mu_e(self, background: Filtered, mu: int, lms_step: bool) -> int:
        """μ·e before its limit, for a sample that is not frozen."""

    @property
    def stand_in(self) -> Codes | None:
        """Weights that make the next output in place of the background ones, if any do."""
        return None

    def observe(self, lines: Codes) -> None:
        """Take in the delay lines, of shape (inputs, taps), after every sample has entered."""
        return

    def review(self, background: Filtered, filter_with: Filter) -> Codes | None:
        """After `mu_e`: weights that the background is to take in place of an update, if any."""
        return None

    def restart(self) -> None:
        return

    def load(self, address: int, code: int) -> None:
        return
