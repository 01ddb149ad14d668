"""The constants of a blind start: the constant modulus, the lock detector and the first weights."""

from __future__ import annotations

import math
from itertools import pairwise, product
from statistics import fmean
from typing import TYPE_CHECKING

from .receiver import Blind
from .steps import symbol_rms

if TYPE_CHECKING:
    from .design import Design

_MODULUS_BITS = 10
_ERROR_SCALE = 1 / 2
"""The constant-modulus error is about this × y × (1 − |y|² / modulus)."""
_AVERAGE_BITS = 9
_SPACING_BITS = 8
# The mean size of e on an axis, in level spacings. A closed eye gives 1/4, but a ring of two levels
# that only spins gives 0.18.
_OPENS, _CLOSES = 0.16, 0.205
_TWO_LEVELS_OPEN, _TWO_LEVELS_CLOSE = 0.14, 0.17
_SPIKE_PLACE = 5 / 12
"""Just ahead of the middle, since most echoes come late."""


def lower_blind(design: Design) -> Blind:
    levels = design.slicer_codes
    powers = [sum(part**2 for part in point) for point in product(levels, repeat=design.parts)]
    modulus = fmean(power**2 for power in powers) / fmean(powers)
    power_shift = math.frexp(modulus)[1] - _MODULUS_BITS
    # Between the corners and the ring just inside them.
    sizes = sorted({abs(level) for level in levels if level >= 0})
    corner = sizes[-1] ** 2 + (sizes[-1] ** 2 + sizes[-2] ** 2) / 2 if len(sizes) > 1 else 0
    spacing = min(high - low for low, high in pairwise(levels))
    dropped = spacing.bit_length() - _SPACING_BITS
    size = design.parts * spacing * 2.0**-dropped
    opens, closes = (_OPENS, _CLOSES) if len(levels) > 2 else (_TWO_LEVELS_OPEN, _TWO_LEVELS_CLOSE)
    return Blind(
        power_shift=power_shift,
        modulus=round(modulus * 2.0**-power_shift),
        corner=round(corner * 2.0**-power_shift),
        error_shift=round(math.log2(modulus * 2.0**-power_shift / _ERROR_SCALE)),
        dropped_bits=dropped,
        average_bits=_AVERAGE_BITS,
        opens=round(opens * size),
        closes=round(closes * size),
    )


def centre_spike(design: Design) -> list[float]:
    """The first input's taps bring x at `input_rms` to the symbols' level.

    The spike is a triangle, a symbol long on each side. One tap alone would pass the noise from
    outside the signal's band, which LMS is very slow to take out again.
    """
    weights, width = [0.0] * design.weight_count, design.samples_per_symbol
    gain = min(symbol_rms(design) / design.input_rms, 2.0 ** (design.weight_int_bits - 2))
    centre = round(design.taps * _SPIKE_PLACE)
    for tap in range(max(centre - width + 1, 0), min(centre + width, design.taps)):
        weights[tap * design.parts] = gain * (width - abs(tap - centre)) / width**2
    return weights
