"""Step sizes and the schedule: their defaults, and the codes that the core's ports take."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .formats import Format, blend_regressor, formats_for_large_steps
from .secondary_path import PathFilter

if TYPE_CHECKING:
    from .design import Design

SIGNIFICANT_BITS = 6
MIN_STEP, MAX_STEP = 2**-24, 256
# With a sign bit, this many fit the smallest DSP block.
MIN_PORT_BITS = 15
_NORMALISED_STEP = 29 / 64
_BLIND_SHARE = 1 / 2
"""Of the usual step: the constant-modulus error never falls to zero."""
_BLIND_NORMALISED_STEP = 1 / 16
_SIGN_FLOOR = 1 / 64
"""The sign of e leaves an error of about this share of x, even with no noise."""


class StepSizes(NamedTuple):
    lms: float
    ssslms: float
    lms_period: int


@dataclass(frozen=True)
class Steps:
    mu_lms: float
    mu_ssslms: float
    lms_format: Format
    ssslms_format: Format
    gain_shift: int
    """The bits rounded off e × step to make the gain. The two port formats make it common."""
    warmup: int
    warmup_bits: int
    lms_period: int
    lms_period_bits: int
    input_rms: float = field(compare=False)
    """The level of x that the core is meant for, as a fraction of full scale."""


def derive_step_sizes(design: Design) -> StepSizes:
    period = design.lms_period
    if period is None:
        period = 0 if design.update == "blend" else 2
    stable_lms, stable_ssslms = stable_steps(design, period)
    limit = _coarse_regressor_limit(design, stable_lms, period)
    stable_ssslms = max(min(stable_ssslms, limit), MIN_STEP)
    mu_lms = nearest_step(design.mu_lms or stable_lms)
    mu_ssslms = nearest_step(design.mu_ssslms or stable_ssslms)
    return StepSizes(mu_lms, mu_ssslms, period)


def derive_steps(design: Design) -> Steps:
    mu_lms, mu_ssslms, period = design.step_sizes
    # A protected core's gain has a format of its own, which the ports need not know of.
    formats = formats_for_large_steps(design) if design.protect else design.formats
    stepped = formats.weight if design.uses_signs else formats.gain_lms
    lms_offset = stepped.fraction - formats.sample.fraction + design.step_octaves
    ssslms_offset = formats.gain_ssslms.fraction - formats.sample.fraction
    if design.update == "lms":
        mu_ssslms, ssslms_offset = mu_lms, lms_offset
    # Place the ports so that both steps are exact in every gear, with room above and below.
    tops = [math.frexp(mu_lms)[1] + lms_offset, math.frexp(mu_ssslms)[1] + ssslms_offset]
    exact_shift = SIGNIFICANT_BITS + len(design.gear_shifts) - min(tops)
    needed = max(tops) + exact_shift
    bits = max(MIN_PORT_BITS, needed + 1)
    shift = exact_shift + (bits - needed) // 2
    return Steps(
        mu_lms=mu_lms,
        mu_ssslms=mu_ssslms,
        lms_format=Format(bits, shift + lms_offset, signed=False),
        ssslms_format=Format(bits, shift + ssslms_offset, signed=False),
        gain_shift=shift,
        warmup=design.warmup,
        warmup_bits=max(16, design.warmup.bit_length()),
        lms_period=period,
        lms_period_bits=max(8, period.bit_length()),
        input_rms=design.input_rms,
    )


def derive_epsilon_shift(design: Design) -> int:
    taps = design.total_taps
    if design.protect:
        return min(round(math.log2(4 * taps)), design.coefficient_format.fraction, 16)
    # With a fixed step, ε = 1/taps would leave too little to lift a weight from zero.
    shift = round(-math.log2(1 / taps if design.normalise else taps**-0.5))
    if design.update != "blend":
        return shift
    # A weight just below zero counts as a whole LSB, which must not outweigh ε.
    shift = min(shift, design.coefficient_format.fraction)
    # ε·x must not round away, and must outweigh the offset that rounding gives all taps alike.
    least_codes = max(1 / 2, math.sqrt(taps) / 16)
    while shift and design.input_rms / 2**shift < least_codes * _blend_lsb(design, shift):
        shift -= 1
    return shift


def _blend_lsb(design: Design, epsilon_shift: int) -> float:
    return blend_regressor(design.weight_bits, epsilon_shift).lsb


def stable_steps(design: Design, lms_period: int) -> tuple[float, float]:
    """Steps that stay stable when white input is 6 dB above `input_rms`."""
    if design.path_filter:
        return (step := _filtered_x_step(design, design.path_filter)), step
    delay = design.updates_in_flight
    if design.uses_signs:
        return (step := _sign_step(design)), step
    if design.normalise:
        # Speech is close to a tone, for which a delayed update needs μ·delay below π/2.
        step = min(_NORMALISED_STEP, 1 / (delay + 1), _BLIND_NORMALISED_STEP if design.blind else 1)
        # The divisor has the mean weight of all inputs, but the tone and the weights may be in one.
        return step, step / design.inputs if delay else step
    alternates = design.update != "lms" and lms_period == 2
    in_flight = delay / 2 if alternates else delay
    mu_lms = plain_lms_step(design, design.input_rms, in_flight)
    budget = _budget(design, design.input_rms) / design.parts
    mu_ssslms = 1.5 * budget / math.hypot(dispersive_weight_sum(design) + 2, 1.5 * in_flight)
    if design.update == "ssslms" and lms_period > 2:
        # More of the steps are then SSSLMS steps: together they go as far as when alternating.
        mu_ssslms *= lms_period / (2 * (lms_period - 1))
    if design.slicer_levels:
        # An equaliser's weights go as the symbols' level over the input's: 6 dB more halves them.
        mu_ssslms *= 2 * design.input_rms / symbol_rms(design)
    else:
        mu_ssslms /= design.loudest_channel
    return min(mu_lms, MAX_STEP), min(mu_ssslms, MAX_STEP)


def plain_lms_step(design: Design, rms: float, in_flight: float) -> float:
    """For white input at that level."""
    # Adding in quadrature spends part of the margin, so that a pipelined core is hardly slower.
    taps = math.hypot(design.total_taps + design.feedback_taps + 2, 2 * in_flight)
    return _budget(design, rms) / design.parts / taps


def stable_loop_gain(in_flight: int) -> float:
    """The share of e that delayed LMS may take away in a step, if x has only one mode."""
    return 2 * math.sin(math.pi / (4 * in_flight + 2))


def _budget(design: Design, rms: float) -> float:
    # Delayed LMS needs μ·power·(taps + 2 + 2·updates in flight) below 2; aim at half of that.
    budget = 1 / (2 * rms) ** 2
    if design.slicer_levels:
        # A receiver aims lower still, since its channel colours the input.
        budget *= 2 / 3
    return budget * _BLIND_SHARE if design.blind else budget


def _sign_step(design: Design) -> float:
    rms, in_flight = design.input_rms, design.updates_in_flight
    if design.signs == "data":
        # As fast as LMS: the mean size of Gaussian x is 0.8 of its RMS.
        return min(plain_lms_step(design, rms, in_flight) * rms / 0.8, MAX_STEP)
    taps = design.parts * math.hypot(design.total_taps, 2 * in_flight)
    # An equaliser's error is measured against its symbols.
    floor = _SIGN_FLOOR * (symbol_rms(design) / rms if design.slicer_levels else 1)
    step = floor / taps * (1 / rms if design.signs == "error" else 0.8)
    return min(max(step, MIN_STEP), MAX_STEP)


def dispersive_weight_sum(design: Design) -> float:
    """The proportionate step has Σ|w| in place of taps: the most is for a dispersive channel."""
    weight_sum = 0.8 * math.sqrt(design.total_taps)
    if design.update == "blend":
        weight_sum += design.total_taps * 2.0**-design.epsilon_shift
    return weight_sum


def symbol_rms(design: Design) -> float:
    return math.hypot(*design.slicer_levels) / math.sqrt(len(design.slicer_levels))


def _filtered_x_step(design: Design, path: PathFilter) -> float:
    """For the worst tone, since much of the noise that is worth cancelling is tones."""
    if design.normalise:
        return min(path.stable_nlms_step(design.rate), _NORMALISED_STEP)
    return min(path.stable_lms_step(design.taps, 2 * design.input_rms), MAX_STEP)


def _coarse_regressor_limit(design: Design, mu_lms: float, lms_period: int) -> float:
    """The largest SSSLMS step that stays stable although |w|·x is cut to a weight's LSB."""
    if design.update != "ssslms" or design.protect:
        return math.inf
    taps, level, lsb = design.total_taps, design.input_rms, design.coefficient_format.lsb
    least_divisor = 2.0**-design.epsilon_shift + 1 / taps if design.normalise else 1
    # However small w is, the step still acts on the sign of x.
    limit = least_divisor * level / lsb / 2 if design.normalise else 1 / (2 * taps * level * lsb)
    if lms_period < 2:
        return limit
    # The cut gives all taps one offset. With a little DC in x, only the LMS steps hold that back.
    held = 4 * mu_lms * least_divisor * level / (lsb * math.sqrt(taps) * (lms_period - 1))
    return min(limit, held)


def nearest_step(step: float) -> float:
    mantissa, exponent = math.frexp(step)
    return math.ldexp(round(mantissa * 2**SIGNIFICANT_BITS), exponent - SIGNIFICANT_BITS)
