"""The step rules: from e to the μ·e that all taps share."""

from ...design import structure as kinds
from ...design.build import Array
from ..errors import Error
from .base import Step
from .fixed import Fixed
from .normalised import Normalised
from .two_path import TwoPath

_RULES: dict[type[kinds.StepRule], type[Step]] = {
    kinds.Fixed: Fixed,
    kinds.Normalised: Normalised,
    kinds.TwoPath: TwoPath,
}


def make_step(structure: kinds.Structure, array: Array, error: Error) -> Step:
    return _RULES[type(structure.step)](structure, array, error)
