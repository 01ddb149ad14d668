"""How fine the weights and the gain must be for the smallest step, so that it does not stall."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .design import Design
    from .formats import Formats

MOST_GUARD_BITS = 16


class _Coarseness(NamedTuple):
    """An LSB over what the least error makes of it. No bit is added up to `borne`, which is about
    where the paper's filter is. Past that, enough are to bring it to `aim`, where little stalls."""

    borne: float
    aim: float

    def bits_for(self, coarseness: float) -> int:
        return 0 if coarseness <= self.borne else math.ceil(math.log2(coarseness / self.aim))


_WEIGHT, _GAIN = _Coarseness(42, 12), _Coarseness(10, 4)


class Mode(NamedTuple):
    """One kind of step at `input_rms`, in first gear."""

    gain: float
    """The gain for an error of 1."""
    regressor: float
    """The regressor's RMS, at the smallest weight that this kind of step has to move."""


def lms_mode(design: Design) -> Mode:
    if design.protect:
        return _protected_mode(design, design.step_sizes.lms)
    if design.uses_signs:
        return Mode(design.step_sizes.lms, 1)
    step = design.step_sizes.lms * 2.0**design.step_octaves
    return Mode(step / _energy(design), design.update_rms)


def proportionate_mode(design: Design) -> Mode:
    if design.protect:
        return _protected_mode(design, design.step_sizes.ssslms)
    taps, epsilon = design.total_taps, 2.0**-design.epsilon_shift
    # Of a dispersive channel, which normalising slows the most.
    weight = max(design.loudest_channel / (4 * math.sqrt(taps)), 2 / taps)
    divisor = _energy(design) * (epsilon + weight if design.normalise else 1)
    share = epsilon if design.update == "blend" else weight
    return Mode(design.step_sizes.ssslms / divisor, share * design.input_rms)


def _protected_mode(design: Design, step: float) -> Mode:
    """Its regressors are scaled to about 1."""
    return Mode(step / (design.total_taps * design.input_rms), 1)


def derive_guard_bits(design: Design) -> int:
    mode = lms_mode(design) if design.keeps_lms_steps else proportionate_mode(design)
    update = _least_gain(design, mode) * mode.regressor
    return min(_WEIGHT.bits_for(design.coefficient_format.lsb / update), MOST_GUARD_BITS)


def finer_gains(design: Design, formats: Formats) -> tuple[int, int]:
    """The fraction bits to add to the gain of an LMS step, and to that of the other kind."""
    lms, other = lms_mode(design), proportionate_mode(design)
    settles = (lms, formats.gain_lms) if design.keeps_lms_steps else (other, formats.gain_ssslms)
    mode, gain = settles
    wanted = _GAIN.bits_for(gain.lsb / _least_gain(design, mode))
    bits = min(wanted, design.guard_bits, _spare_bits(design, mode, gain.integer_bits))
    if design.update == "lms" or not design.keeps_lms_steps:
        return bits, bits
    both = min(bits, _spare_bits(design, other, formats.gain_ssslms.integer_bits))
    # The two share one shift, so the rest comes out of the LMS regressor. Cutting that gives it an
    # offset, which all the taps together must not feel.
    coarsest = design.update_rms / max(16, math.sqrt(design.total_taps))
    return min(bits, both + _doublings(coarsest / formats.regressor_lms.lsb)), both


def _least_gain(design: Design, mode: Mode) -> float:
    """In the last gear, for the error that is left by rounding y and every weight."""
    weights = math.sqrt(design.total_taps) * design.input_rms * design.coefficient_format.lsb
    return _last_gain(design, mode) * math.hypot(design.sample_format.lsb, weights) / math.sqrt(12)


def _last_gain(design: Design, mode: Mode) -> float:
    return mode.gain * 2.0 ** -len(design.gear_shifts)


def _spare_bits(design: Design, mode: Mode, integer_bits: int) -> int:
    """The top bits of a gain that an error of twice x's level leaves unused in the last gear."""
    return _doublings(2.0 ** (integer_bits - 1) / (_last_gain(design, mode) * 2 * design.input_rms))


def _doublings(ratio: float) -> int:
    return max(0, math.floor(math.log2(ratio)))


def _energy(design: Design) -> float:
    """What a step is divided by."""
    if not design.normalise:
        return 1
    delta = design.regularisation_code * design.sample_format.lsb**2
    return design.total_taps * design.parts * design.update_rms**2 + delta
