"""The formats of LMS on signs. One factor of an update is a sign, and the other is the change."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from .formats import Format, Formats, formats_for_large_steps
from .precision import MOST_GUARD_BITS, derive_guard_bits

if TYPE_CHECKING:
    from .design import Design

SIGN = Format(2, 0)
_LEAST_CODES = 8
"""A change that is the same for every e is at least this many of a weight's codes."""
_SPARE_BITS = 2
"""For a larger step at run time."""
_FEWEST_BITS = 4


def sign_formats(design: Design) -> Formats:
    plain = formats_for_large_steps(design)
    weight = plain.weight
    bits = math.frexp(design.step_sizes.lms / weight.lsb)[1] + 1 + _SPARE_BITS
    change = Format(min(max(bits, _FEWEST_BITS), weight.bits), weight.fraction)
    regressor, gain = (change, SIGN) if design.signs == "error" else (SIGN, change)
    return replace(
        plain, regressor_lms=regressor, regressor_ssslms=regressor, gain_lms=gain, gain_ssslms=gain
    )


def sign_guard_bits(design: Design) -> int:
    if design.signs == "data":
        return derive_guard_bits(design)
    last = usual_change(design) * 2.0 ** -len(design.gear_shifts)
    wanted = math.ceil(math.log2(_LEAST_CODES * design.coefficient_format.lsb / last))
    return min(max(wanted, 0), MOST_GUARD_BITS)


def usual_change(design: Design) -> float:
    """Of a weight, in first gear, for an error of full scale."""
    return design.step_sizes.lms * (design.input_rms if design.signs == "error" else 1)
