"""The combinations of keys that are refused. docs/arithmetic.md lists them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .design import Design

MAX_TAPS, MAX_UNFOLDED_TAPS, MAX_TOTAL_TAPS = 16_384, 4096, 65_536
_MOST_FEEDBACK_LEVELS = 16

Needs = dict[str, tuple[object, str]]
"""For each setting that a key needs, whether the design has it, and why it must."""


def check_combinations(design: Design) -> None:
    """Raises `ValueError` for the first that is wrong."""
    _check_sizes(design)
    _check_jobs(design)
    options = {
        "secondary_path": (design.secondary_path, _secondary_path),
        "protect": (design.protect, _protect),
        "complex": (design.complex, _complex),
        "signs": (design.uses_signs, _signs),
        "samples_per_clock": (design.samples_per_clock > 1, _samples_per_clock),
        "update_every": (design.update_period > 1, _update_every),
        "feedback_taps": (design.feedback_taps, _feedback_taps),
        "blind": (design.blind, _blind),
        "carrier": (design.carrier, _carrier),
    }
    for key, (is_on, needs) in options.items():
        for setting, (met, reason) in needs(design).items() if is_on else ():
            if not met:
                raise ValueError(f"{key} needs {setting}, since {reason}")
    _check_initial_weights(design)


def _check_sizes(design: Design) -> None:
    folded = design.architecture == "folded"
    if design.weight_int_bits > design.weight_bits - 2:
        raise ValueError("weight_int_bits must be at least 2 less than weight_bits")
    if design.taps > MAX_UNFOLDED_TAPS and not folded:
        raise ValueError(
            f'taps = {design.taps}: over {MAX_UNFOLDED_TAPS} need architecture = "folded"'
        )
    if design.weight_count > MAX_TOTAL_TAPS:
        counted = " + feedback_taps" * bool(design.feedback_taps)
        raise ValueError(f"taps × inputs{counted} must be at most {MAX_TOTAL_TAPS // design.parts}")
    if design.taps < design.samples_per_symbol:
        raise ValueError("taps counts samples, so it must be at least samples_per_symbol")
    if design.lanes != 1 and not folded:
        raise ValueError('lanes is for architecture = "folded": set that, or lanes = 1')
    if list(design.gear_shifts) != sorted(set(design.gear_shifts)):
        raise ValueError("gear_shifts must rise")
    if (design.regularisation or 0) > design.total_taps * design.parts:
        raise ValueError("regularisation is more than the energy of a full-scale delay line")


def _check_jobs(design: Design) -> None:
    if design.protect and not (design.architecture == "folded" and design.normalise):
        raise ValueError(
            'protect needs architecture = "folded" and normalise = true: set those, '
            "or protect = false"
        )
    if (design.job_name == "equalise") != bool(levels := design.slicer_levels):
        raise ValueError('slicer_levels and job = "equalise" go together: set both, or neither')
    if (design.job_name == "control") != bool(design.path_filter):
        raise ValueError(
            'secondary_path and job = "control" go together: set both, or neither. '
            "The preset anc has all that they need"
        )
    if levels and len(set(design.slicer_codes)) < max(2, len(levels)):
        raise ValueError(
            f"slicer_levels needs two or more levels that differ at {design.sample_bits} bits"
        )


def _one_real_sample(design: Design, reason: str) -> Needs:
    return {
        "complex = false": (not design.complex, reason),
        "samples_per_symbol = 1": (design.samples_per_symbol == 1, reason),
        'signs = "none"': (not design.uses_signs, "its step follows the size of e and of x"),
    }


def _secondary_path(design: Design) -> Needs:
    return {
        'update = "lms"': (design.update == "lms", "the other updates reuse the filter's own w·x"),
        'architecture = "folded"': (design.architecture == "folded", "its filter is time-shared"),
        "inputs = 1": (design.inputs == 1, "the core has one filter for it"),
        "protect = false": (not design.protect, "that step knows no delay between y and e"),
        "reference_delay = 0": (not design.reference_delay, "it would only delay the loop"),
        **_one_real_sample(design, "the core has one real filter for it"),
    }


def _protect(design: Design) -> Needs:
    talker = "it tells a talker from an echo by d − y"
    return {
        **_one_real_sample(design, "it pre-emphasises one real signal"),
        "feedback_taps = 0": (not design.feedback_taps, talker),
        "blind = false": (not design.blind, talker),
    }


def _complex(design: Design) -> Needs:
    reason = "two products that each round to zero may not do so together"
    return {"skip_updates = false": (not design.skip_updates, reason)}


def _signs(design: Design) -> Needs:
    return {
        'update = "lms"': (design.update == "lms", "the other updates multiply by |w|"),
        "normalise = false": (not design.normalise, "a sign has no level to divide out"),
        "skip_updates = false": (not design.skip_updates, "there is no update multiplier to idle"),
    }


def _samples_per_clock(design: Design) -> Needs:
    beat, loop = design.samples_per_clock, "that loop closes on every sample"
    return {
        'architecture = "pipelined"': (
            design.architecture == "pipelined",
            "the others are not fast enough to gain by it",
        ),
        f"update_every to be a multiple of {beat}": (
            design.update_period % beat == 0,
            "the weights can change only between beats",
        ),
        "feedback_taps = 0": (not design.feedback_taps, loop),
        "carrier = false": (not design.carrier, loop),
        "dc_block = false": (not design.dc_block, loop),
    }


def _update_every(design: Design) -> Needs:
    shares = design.architecture == "folded" and not (design.protect or design.secondary_path)
    skips = design.skip_updates and shares
    return {"skip_updates = false": (not skips, "a folded core's lanes then have one multiplier")}


def _feedback_taps(design: Design) -> Needs:
    levels = len(design.slicer_levels)
    return {
        "slicer_levels": (levels, "it feeds back the slicer's decisions"),
        f"at most {_MOST_FEEDBACK_LEVELS} slicer_levels": (
            levels <= _MOST_FEEDBACK_LEVELS,
            "each tap forms its outcome for every level",
        ),
    }


def _blind(design: Design) -> Needs:
    codes = design.slicer_codes
    # The top code is one short of the lowest's size.
    mirrored = all(abs(low + high) <= 1 for low, high in zip(codes, codes[::-1], strict=True))
    return {
        "slicer_levels": (codes, "it must know the constellation"),
        "slicer_levels that mirror about zero": (mirrored, "it cannot tell y from −y"),
    }


def _carrier(design: Design) -> Needs:
    return {
        "complex = true": (design.complex, "it turns I and Q"),
        "slicer_levels": (design.slicer_levels, "it measures the phase against the decisions"),
    }


def _check_initial_weights(design: Design) -> None:
    if (weights := design.initial_weights) is None:
        return
    if len(weights) != design.weight_count:
        taps = design.total_taps + design.feedback_taps
        raise ValueError(
            f"initial_weights has {len(weights)} values for {taps} taps"
            + ", each of which takes I and Q" * design.complex
        )
    limit = 2 ** (design.weight_int_bits - 1)
    for tap, value in enumerate(weights):
        if abs(value) > limit:
            raise ValueError(
                f"initial_weights[{tap}] = {value} is outside ±{limit}: raise weight_int_bits"
            )
