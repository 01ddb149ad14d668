"""How each kind of step answers the level of x, which advice and tuning need in every job."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from ..design import Design
from ..design.steps import MAX_STEP, MIN_STEP, nearest_step
from ..design.structure import Kalman, Normalised, SignData, SignError, SignSign
from ..signals.level import LevelMeter

# A normalised step ignores the level, so its margin is tried with a larger step.
_NORMALISED_MARGIN = 1.5
_LEAST_DRIFT, _MOST_DRIFT = 2**-10, 64
# LMS's error grows by this much at four fifths of the step at which it diverges.
LOUDER_ERROR_DB = 6.0


@dataclass(frozen=True)
class OtherRule:
    topic: str
    reason: str
    settings: dict[str, Any]


_PLAIN_LMS = OtherRule(
    "update",
    "the response is not sparse enough to gain from proportionate steps",
    {"update": "lms"},
)
_NORMALISE = OtherRule(
    "normalise",
    "a step that follows the level of x does better than a fixed one",
    {"normalise": True},
)


_PROTECT = OtherRule(
    "protect",
    "a step that follows the filter's own uncertainty, in a folded core, does better",
    {"protect": True, "normalise": True, "update": "blend", "architecture": "folded"},
)


def scale_steps(
    design: Design, lms: float, ssslms: float | None = None, keep: Collection[str] = ()
) -> Design:
    """`design` with its steps written out and multiplied: both by `lms`, or each by its own."""
    factors = {"mu_lms": lms, "mu_ssslms": lms if ssslms is None else ssslms}
    steps = {
        key: short_step(getattr(design.steps, key) * factors[key])
        for key in design.structure.update.step_names
        if key not in keep
    }
    return design.replace(**steps)


def short_step(value: float) -> float:
    """One short spelling for each step that a core can hold, so that none is tried twice."""
    return max(float(f"{nearest_step(min(value, MAX_STEP)):.3g}"), MIN_STEP)


class StepBehaviour(ABC):
    largest_step: ClassVar[float]
    """The most that tuning tries."""

    def __init__(self, design: Design) -> None:
        self.design = design

    def fitting_rms(self, meter: LevelMeter) -> float:
        """The `input_rms` whose steps are stable in the loudest stretch, to two digits."""
        return float(f"{min(max(self._stable_rms(meter), 1e-3), 1):.2g}")

    @abstractmethod
    def _stable_rms(self, meter: LevelMeter) -> float: ...

    def paced(self, pace: float, balance: float) -> dict[str, Any]:
        """The keys that adapt `pace` times as fast as the derived steps, the proportionate step
        `balance` times as fast again."""
        derived = self.design.replace(mu_lms=None, mu_ssslms=None)
        scaled = scale_steps(derived, pace, pace * balance)
        return {name: getattr(scaled, name) for name in derived.structure.update.step_names}

    def balances(self, weight_sum: float) -> tuple[float, ...]:
        """The balances to try on a response of this Σ|w|."""
        return (1,)

    def why_paced(self, keys: dict[str, Any]) -> str:
        large = any(getattr(self.design.steps, name) > 1.1 * step for name, step in keys.items())
        return f"the steps are too {'large' if large else 'small'} for these signals"

    @abstractmethod
    def other_rules(self) -> list[OtherRule]:
        """The rules to try where this one falls short, the cheapest first."""

    @abstractmethod
    def plain_lms_step(self, rms: float) -> float:
        """The step of the plain LMS filter that the core is compared with."""

    @abstractmethod
    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        """Factors on (mu_lms, mu_ssslms) that strain the core as `gain` on x would."""

    @abstractmethod
    def growth_from(self, larger: Design) -> float:
        """The factor that keeps the LMS step of a design with more taps as bold in this one."""

    @property
    def regularisation(self) -> float | None:
        """δ, for a step that has one."""
        return None


class FixedStep(StepBehaviour):
    # The trial at +6 dB needs room for four times the step.
    largest_step = MAX_STEP / 4

    def _stable_rms(self, meter: LevelMeter) -> float:
        # Derived steps allow for 6 dB more.
        return max(meter.loud, meter.loudest / 2)

    def balances(self, weight_sum: float) -> tuple[float, ...]:
        """The derived step is for a dispersive response of the loudest gain."""
        if not self.design.structure.update.proportionate:
            return (1,)
        fitting = (
            self.design.loudest_channel
            * (0.8 * math.sqrt(self.design.total_taps) + 2)
            / (2 * weight_sum + 1)
        )
        return (1, min(fitting, 16))

    def other_rules(self) -> list[OtherRule]:
        proportionate = self.design.structure.update.proportionate
        return [*[_PLAIN_LMS] * proportionate, *_normalised_rules(), _PROTECT]

    def plain_lms_step(self, rms: float) -> float:
        return self.design.steps.mu_lms

    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        shrinks = weights_shrink and self.design.structure.update.vanishes_at_zero
        return gain**2, gain if shrinks else gain**2

    def growth_from(self, larger: Design) -> float:
        return (larger.total_taps + 2) / (self.design.total_taps + 2)


class SignStep(FixedStep):
    """The sign of x or of e does not grow with the signals."""

    _POWERS: ClassVar = {SignError: (1, 2), SignData: (1, 1), SignSign: (0, 1)}
    """Of the gain on x: where e grows with it, and where the weights shrink instead."""

    def other_rules(self) -> list[OtherRule]:
        return []

    def plain_lms_step(self, rms: float) -> float:
        return _derived_lms_step(self.design, rms)

    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        factor = gain ** self._POWERS[type(self.design.structure.update)][weights_shrink]
        return factor, factor


class NormalisedStep(StepBehaviour):
    largest_step = 2

    def _stable_rms(self, meter: LevelMeter) -> float:
        return meter.loud

    def other_rules(self) -> list[OtherRule]:
        return [*[_PLAIN_LMS] * self.design.structure.update.proportionate, _PROTECT]

    def plain_lms_step(self, rms: float) -> float:
        return _derived_lms_step(self.design, rms)

    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        return _NORMALISED_MARGIN, _NORMALISED_MARGIN

    def growth_from(self, larger: Design) -> float:
        return 1

    @property
    def regularisation(self) -> float | None:
        rule = self.design.structure.step
        assert isinstance(rule, Normalised)
        return rule.regularisation * self.design.formats.sample.lsb**2


class KalmanStep(NormalisedStep):
    """Its steps are the most that it takes, and it needs to be told no level."""

    largest_step = 1

    def paced(self, pace: float, balance: float) -> dict[str, Any]:
        """Once settled, its step goes as the root of the process noise."""
        drift = min(
            max(float(f"{self.design.path_drift * pace**2:.3g}"), _LEAST_DRIFT), _MOST_DRIFT
        )
        own_steps = self.design.mu_lms or self.design.mu_ssslms
        return {"path_drift": drift} | (super().paced(1, 1) if own_steps else {})

    def why_paced(self, keys: dict[str, Any]) -> str:
        if (drift := keys.get("path_drift", self.design.path_drift)) == self.design.path_drift:
            return "the steps that were set do worse than the derived ones"
        pace = "faster" if drift > self.design.path_drift else "more slowly"
        return f"the path changes {pace} than the step allows for"

    def other_rules(self) -> list[OtherRule]:
        return []

    @property
    def regularisation(self) -> None:
        return None


def _derived_lms_step(design: Design, rms: float) -> float:
    shape = design.model_dump(include={"taps", "inputs", "complex"})
    return Design(**shape, update="lms", input_rms=rms).steps.mu_lms


def _normalised_rules() -> list[OtherRule]:
    updates = ("lms", "blend")
    return [replace(_NORMALISE, settings=_NORMALISE.settings | {"update": u}) for u in updates]


def step_behaviour(design: Design) -> StepBehaviour:
    kinds: dict[type, type[StepBehaviour]] = {Normalised: NormalisedStep, Kalman: KalmanStep}
    fixed = SignStep if design.structure.update.uses_signs else FixedStep
    return kinds.get(type(design.structure.step), fixed)(design)
