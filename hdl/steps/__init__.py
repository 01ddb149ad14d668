"""The step rules: from e to the μ·e that all taps share."""

from ...design import structure as kinds
from ...design.build import Array
from ..errors import Error
from .backed_off import BackedOff
from .base import Step
from .fixed import Fixed
from .kalman import Kalman
from .normalised import Normalised
from .signs import ErrorSign, SignedStep

_RULES: dict[type[kinds.StepRule], type[Step]] = {
    kinds.Fixed: Fixed,
    kinds.BackedOff: BackedOff,
    kinds.Normalised: Normalised,
    kinds.Kalman: Kalman,
    kinds.ErrorSign: ErrorSign,
    kinds.SignedStep: SignedStep,
}


def make_step(structure: kinds.Structure, array: Array, error: Error) -> Step:
    return _RULES[type(structure.step)](structure, array, error)
