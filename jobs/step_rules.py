"""How each kind of step answers the level of x, which advice and tuning need in every job."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from ..design import Design
from ..design.steps import MAX_STEP
from ..design.structure import Normalised
from ..signals.level import LevelMeter

# For the proportionate steps, and for tones that peak between two frames.
_TONE_MARGIN = 1.6
_FAR_DB, _FAR_NORMALISED_DB = 3, 12
# A normalised step ignores the level, so its margin is tried with a larger step.
_NORMALISED_MARGIN = 1.5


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

    @abstractmethod
    def level_is_far(self, gap_db: float, diverged: bool) -> bool:
        """Whether it matters that x is `gap_db` above `input_rms`."""

    @abstractmethod
    def told_level(self, rms: float) -> Design:
        """The design, with steps that suit an x of this level."""

    @abstractmethod
    def step_at_zero(self, rms: float) -> float:
        """What multiplies e·x to move a weight that is zero, on an x of this level."""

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

    def remedies_for_pauses(self) -> list[dict[str, Any]]:
        """Changes of keys to try on an x whose level may change."""
        return []


class FixedStep(StepBehaviour):
    # The trial at +6 dB needs room for four times the step.
    largest_step = MAX_STEP / 4

    def _stable_rms(self, meter: LevelMeter) -> float:
        design, delay = self.design, self.design.timing.update_delay
        # Derived steps allow for 6 dB more.
        fit = max(meter.loud, meter.loudest / 2)
        if not delay:
            return fit
        # Delayed LMS on a tone needs μ·λ·(2·updates in flight + 1) below π; μ goes as 1/rms².
        steps = self.told_level(1).steps
        alternates = design.structure.update.proportionate and steps.lms_period == 2
        lag = delay * (1 if alternates else 2) + 1
        eigenvalue = design.taps * meter.strongest_tone / 2
        return max(fit, math.sqrt(_TONE_MARGIN * steps.mu_lms * eigenvalue * lag / math.pi))

    def level_is_far(self, gap_db: float, diverged: bool) -> bool:
        return abs(gap_db) > _FAR_DB or (gap_db > 0.5 and diverged)

    def told_level(self, rms: float) -> Design:
        return self.design.replace(input_rms=rms, mu_lms=None, mu_ssslms=None)

    def step_at_zero(self, rms: float) -> float:
        return self.design.structure.update.step_at_zero(self.design.steps)

    def plain_lms_step(self, rms: float) -> float:
        return self.design.steps.mu_lms

    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        shrinks = weights_shrink and self.design.structure.update.vanishes_at_zero
        return gain**2, gain if shrinks else gain**2

    def growth_from(self, larger: Design) -> float:
        return (larger.total_taps + 2) / (self.design.total_taps + 2)

    def remedies_for_pauses(self) -> list[dict[str, Any]]:
        return [{"normalise": True}]


class NormalisedStep(StepBehaviour):
    largest_step = 2

    def __init__(self, design: Design, rule: Normalised) -> None:
        super().__init__(design)
        self._rule = rule

    def _stable_rms(self, meter: LevelMeter) -> float:
        return meter.loud

    def level_is_far(self, gap_db: float, diverged: bool) -> bool:
        return self.design.regularisation is None and abs(gap_db) > _FAR_NORMALISED_DB

    def told_level(self, rms: float) -> Design:
        return self.design

    def step_at_zero(self, rms: float) -> float:
        return self.design.steps.mu_lms / (self.design.total_taps * rms**2)

    def plain_lms_step(self, rms: float) -> float:
        design = self.design
        plain = Design(taps=design.taps, inputs=design.inputs, update="lms", input_rms=rms)
        return plain.steps.mu_lms

    def steps_for_gain(self, gain: float, *, weights_shrink: bool) -> tuple[float, float]:
        return _NORMALISED_MARGIN, _NORMALISED_MARGIN

    def growth_from(self, larger: Design) -> float:
        return 1

    @property
    def regularisation(self) -> float:
        return self._rule.regularisation * self.design.formats.sample.lsb**2


def step_behaviour(design: Design) -> StepBehaviour:
    rule = design.structure.step
    return NormalisedStep(design, rule) if isinstance(rule, Normalised) else FixedStep(design)
