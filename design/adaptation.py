"""Whether a design can adapt at all. One that cannot still loads and runs, but gives no core."""

from ..common.errors import InputError
from .design import Design
from .formats import Format
from .precision import Mode, lms_mode, proportionate_mode
from .signs import usual_change
from .structure import Kalman

# 95% of Gaussian samples are within this many times their RMS.
_PEAK = 2


def check_adaptive(design: Design) -> None:
    if reason := why_not_adaptive(design):
        raise InputError(f"this design cannot adapt, since {reason}")


def why_not_adaptive(design: Design) -> str | None:
    """The cause and the way out. None for a design that adapts, or is meant as a fixed filter:
    it has initial weights, and nothing that would spoil them."""
    # Until both x and d have come through their delays, a step has nothing to learn from.
    delay = max(design.bulk_delay, design.reference_delay)
    takes_lms_steps = design.keeps_lms_steps or design.warmup > delay
    if takes_lms_steps and (reason := _coarse_regressor(design)):
        return reason
    if any(design.initial_codes) and not design.blind:
        return None
    if design.uses_signs:
        return _coarse_samples(design) or _small_sign_step(design)
    if takes_lms_steps:
        return _coarse_samples(design) or _gated(design) or _small_lms_step(design)
    if design.update == "ssslms":
        warmup = f"a warmup well past the delay of {delay} samples" if delay else "a warmup"
        return (
            "with lms_period = 0 it has only SSSLMS steps, which never move a weight from zero: "
            f"set lms_period = 2 or {warmup}, or give initial_weights"
        )
    return _coarse_samples(design) or _gated(design) or _small_blend_step(design)


def _coarse_regressor(design: Design) -> str | None:
    regressor = design.formats.regressor_lms
    if design.protect or design.uses_signs or _PEAK * design.update_rms >= regressor.lsb:
        return None
    return (
        f"x at input_rms = {design.input_rms:g} is only 0 or -1 in the {regressor} regressor of an "
        "LMS step: raise weight_bits, or amplify x and raise input_rms"
    )


def _coarse_samples(design: Design) -> str | None:
    if _PEAK * design.update_rms >= design.formats.sample.lsb / 2:
        return None
    return (
        f"x at input_rms = {design.input_rms:g} rounds to 0 in {design.sample_bits} bits: "
        "raise sample_bits, or amplify x and raise input_rms"
    )


def _gated(design: Design) -> str | None:
    """A normalised core takes no step while its energy is below 1/256 of the regularisation, and a
    protected one while x is a few codes."""
    if isinstance(step := design.structure.step, Kalman):
        if 2 * design.input_rms >= step.least_peak * design.formats.sample.lsb:
            return None
        return (
            f"x at input_rms = {design.input_rms:g} counts as silence in {design.sample_bits} "
            "bits: raise sample_bits, or amplify x and raise input_rms"
        )
    energy = design.total_taps * design.parts * design.update_rms**2
    if not design.normalise or energy >= (design.regularisation or 0) / 256:
        return None
    return (
        f"regularisation = {design.regularisation:g} makes x at input_rms = {design.input_rms:g} "
        "count as silence: lower it, or leave it unset"
    )


def _small_lms_step(design: Design) -> str | None:
    if _moves(design, lms_mode(design), design.formats.gain_lms):
        return None
    return _rounds_away("mu_lms", design.steps.mu_lms)


def _small_sign_step(design: Design) -> str | None:
    if usual_change(design) > design.formats.weight.lsb / 2:
        return None
    return _rounds_away("mu_lms", design.steps.mu_lms)


def _small_blend_step(design: Design) -> str | None:
    formats, epsilon = design.formats, 2.0**-design.epsilon_shift
    rounds_to_zero = _PEAK * design.input_rms * epsilon < formats.regressor_ssslms.lsb / 2
    if rounds_to_zero and not design.protect:
        return (
            f"epsilon = 2^-{design.epsilon_shift} times x at input_rms = {design.input_rms:g} "
            "rounds to 0, so no weight leaves zero: raise epsilon or weight_bits, "
            "or set lms_period = 2"
        )
    if _moves(design, proportionate_mode(design), formats.gain_ssslms):
        return None
    return _rounds_away("mu_ssslms", design.steps.mu_ssslms)


def _moves(design: Design, mode: Mode, gain: Format) -> bool:
    """Whether an error of full scale makes a gain, and then moves a weight."""
    update = mode.gain * _PEAK * mode.regressor
    return mode.gain > gain.lsb / 2 and update > design.formats.weight.lsb / 2


def _rounds_away(key: str, step: float) -> str:
    return f"with {key} = {step:.3g} every update rounds to 0: raise it, guard_bits or weight_bits"
