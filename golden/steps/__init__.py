"""The step rules. Each gives the μ·e that all taps share, and keeps what it needs for that."""

from collections.abc import Callable
from typing import Any

from ...design import structure as kinds
from .backed_off import BackedOffStep
from .base import Step
from .fixed import FixedStep
from .kalman import KalmanStep
from .normalised import NormalisedStep
from .signs import ErrorSignStep, SignedStep

RULES: dict[type[kinds.StepRule], Callable[[Any, kinds.Structure], Step]] = {
    kinds.Fixed: FixedStep,
    kinds.BackedOff: BackedOffStep,
    kinds.Normalised: NormalisedStep,
    kinds.Kalman: KalmanStep,
    kinds.ErrorSign: ErrorSignStep,
    kinds.SignedStep: SignedStep,
}
