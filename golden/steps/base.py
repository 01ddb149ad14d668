"""What the model asks of a step rule. Only `mu_e` must be written."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from ...design.structure import StepRule, Structure
from .. import complex_tap, tap
from ..arithmetic import Codes


@dataclass(frozen=True)
class Filtered:
    """What the weights made of a sample. In a complex core, y and e are one part at a time."""

    weights: Codes
    x: Codes
    """What each of them multiplied; with a secondary path, the filtered x."""
    terms: Codes
    y: int
    e: int


def by_address(structure: Structure, lines: Codes) -> Codes:
    return lines.reshape(structure.lines.inputs, structure.parts, -1).mT.ravel()


class Step(ABC):
    """A reset makes a new one, and restarts it. The methods come in the order of a sample."""

    protecting = False
    """Whether the last step was held down."""

    def __init__(self, rule: StepRule, structure: Structure) -> None:
        self.rule, self.structure = rule, structure

    def restart(self) -> None:
        return

    def tap_inputs(self, lines: Codes) -> Codes:
        """From the delay lines, a row for each part of each input, to what the weights multiply."""
        return by_address(self.structure, lines)

    def take_turn(self, lines: Codes) -> None:
        """For a sample whose turn it is to adapt, frozen or not."""
        return

    def total(self, terms: Codes) -> int:
        return int(terms.sum())

    def regressors(self, filtered: Filtered, lms_step: bool) -> Codes:
        taps = complex_tap if self.structure.parts > 1 else tap
        return taps.regressors(self.structure, filtered.weights, filtered.x, lms_step)

    @abstractmethod
    def mu_e(self, filtered: Filtered, mu: int, lms_step: bool) -> Fraction:
        """μ·e in codes, before it is rounded and limited, for a sample that is not frozen."""

    def end_sample(self, filtered: Filtered) -> None:
        return
