"""From design keys to kinds. No code outside `design/` tests a key."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from .backoff import lower_backoff
from .blind import lower_blind
from .build import (
    Array,
    AxiLite,
    Build,
    Emphasised,
    Filtered,
    Folded,
    LateSkipping,
    Linked,
    Parallel,
    Pipelined,
    Sharing,
    Signed,
    Skipping,
    Wide,
)
from .carrier import lower_carrier
from .feedback import lower_feedback
from .kalman import lower_kalman
from .receiver import Blind, Carrier, Feedback, Idle
from .structure import (
    Blend,
    ErrorRule,
    ErrorSign,
    Fixed,
    Kalman,
    Leak,
    Lines,
    Lms,
    Microphone,
    Normalised,
    Reference,
    Schedule,
    SignData,
    SignedStep,
    SignError,
    SignSign,
    Sliced,
    Ssslms,
    StepRule,
    Structure,
    UpdateRule,
    learning_stages,
    sliced_stages,
)

if TYPE_CHECKING:
    from .design import Design

# A corner near 0.6 Hz leaves the phase of speech and the shape of a heartbeat alone.
_DC_SECONDS = 0.25
# Each also catches the patterns whose periods divide it.
_IDLE_PERIODS = (12, 4, 2, 1)
_IDLE_RUN = 16
_SIGN_STEPS: dict[str, type[StepRule]] = {"error": ErrorSign, "both": SignedStep}
_SIGN_UPDATES = {"error": SignError(), "data": SignData(), "both": SignSign()}


def lower_structure(design: Design) -> Structure:
    steps, sampling = design.steps, (design.samples_per_symbol, design.parts)
    return Structure(
        formats=design.formats,
        lines=Lines(design.inputs, design.taps, design.bulk_delay, design.path_filter, *sampling),
        error=_error(design),
        step=_step(design),
        update=_update(design),
        schedule=Schedule(
            warmup=steps.warmup,
            lms_period=steps.lms_period,
            gear_shifts=design.gear_shifts,
            leak=_leak(design),
            update_delay=design.timing.update_delay,
            update_every=design.update_period,
        ),
        idle=_idle(design),
        dc_shift=_dc_shift(design) if design.dc_block else None,
        initial_weights=design.initial_codes,
        given_weights=design.initial_weights,
    )


def lower_build(design: Design) -> Build:
    array = replace(_array(design), ram_style=design.ram_style)
    skipping = Skipping() if array.registered else LateSkipping()
    return Build(
        array=array,
        skipping=skipping if design.skip_updates else None,
        weight_access=design.weight_access,
        bus=AxiLite() if design.registers else None,
        timing=array.timing(_error_stages(design), _learning_stages(design)),
    )


def _array(design: Design) -> Array:
    taps = design.total_taps
    if design.architecture == "parallel":
        # A skipping core's late update may still be in the weight adder when a read comes.
        return (Linked if design.weight_access and not design.skip_updates else Parallel)(taps, 1)
    if design.architecture == "pipelined":
        pre_adds = design.complex and design.update == "lms"
        kind = Wide if design.samples_per_clock > 1 else Pipelined
        return kind(taps, 1, design.samples_per_clock, pre_adds, combines=design.complex)
    # A lane hands a whole symbol's samples on to the next.
    depth = max(math.ceil(taps / design.lanes), design.samples_per_symbol)
    lanes = math.ceil(taps / depth)
    if path := design.path_filter:
        return Filtered(lanes, depth, len(path.coefficients))
    if design.protect or design.uses_signs:
        return (Emphasised if design.protect else Signed)(lanes, depth)
    if design.update_period > 1:
        return Sharing(
            lanes,
            depth,
            design.update_period,
            len(_error_stages(design) + _learning_stages(design)),
        )
    return Folded(lanes, depth)


def _leak(design: Design) -> Leak | None:
    if not design.leak:
        return None
    rounding_bits = max(design.leak_shift - design.formats.guard_bits, 0)
    return Leak(design.leak_shift, design.leak_samples, rounding_bits)


def _dc_shift(design: Design) -> int:
    return min(max(round(math.log2(_DC_SECONDS * design.rate)), 4), 24)


def _error_stages(design: Design) -> tuple[str, ...]:
    if design.slicer_levels:
        return sliced_stages(design.carrier, bool(design.feedback_taps))
    return Reference(design.reference_delay).stages


def _learning_stages(design: Design) -> tuple[str, ...]:
    # The steps follow from the update delay, so only the kinds of error and step are known here.
    return learning_stages(design.blind, design.carrier) + _step_kind(design).stages


def _error(design: Design) -> ErrorRule:
    if not design.slicer_levels:
        return (Microphone if design.secondary_path else Reference)(design.reference_delay)
    stages, array = _error_stages(design), design.build.array
    carrier = feedback = None
    if design.carrier:
        # While blind, it waits to hear whether the symbol was a corner.
        loop = stages + Blind.stages[:2] * design.blind + Carrier.loop_stages
        carrier = lower_carrier(design, array.samples_during(loop))
    if design.feedback_taps:
        loop = stages[stages.index(Feedback.stages[0]) :] + Feedback.gain_stages
        feedback = lower_feedback(design, array.samples_during(loop) + len(Feedback.tap_stages))
    blind = lower_blind(design) if design.blind else None
    levels = design.slicer_codes, design.slicer_levels
    return Sliced(design.reference_delay, *levels, blind, carrier, feedback)


def _idle(design: Design) -> Idle | None:
    if not design.slicer_levels:
        return None
    # A pattern as long as the filter can excite every mode, and may be there to train it.
    symbols = design.taps / design.samples_per_symbol
    period = next((period for period in _IDLE_PERIODS if period < symbols), None)
    return Idle(period, _IDLE_RUN) if period else None


def _step_kind(design: Design) -> type[StepRule]:
    usual = Kalman if design.protect else Normalised if design.normalise else Fixed
    return _SIGN_STEPS.get(design.signs, usual)


def _step(design: Design) -> StepRule:
    kind, bits, shift = _step_kind(design), design.steps.lms_format.bits, design.steps.gain_shift
    if kind is Kalman:
        return lower_kalman(design)
    if kind is Normalised:
        epsilon_shift = design.epsilon_shift if _update(design).proportionate else None
        return Normalised(bits, shift, design.regularisation_code, epsilon_shift)
    return (lower_backoff(design) if kind is Fixed else None) or kind(bits, shift)


def _update(design: Design) -> UpdateRule:
    if design.uses_signs:
        return _SIGN_UPDATES[design.signs]
    return {"lms": Lms(), "ssslms": Ssslms(), "blend": Blend(design.epsilon_shift)}[design.update]
