"""The step rules. Each gives the μ·e that all taps share, and keeps what it needs for that."""

from collections.abc import Callable
from typing import Any

from ...design.structure import Fixed, Normalised, StepRule, Structure, TwoPath
from .base import Step
from .fixed import FixedStep
from .normalised import NormalisedStep
from .two_path import TwoPathStep

RULES: dict[type[StepRule], Callable[[Any, Structure], Step]] = {
    Fixed: FixedStep,
    Normalised: NormalisedStep,
    TwoPath: TwoPathStep,
}
