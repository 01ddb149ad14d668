"""The formats and the step of the decision feedback."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .formats import low_zeros
from .receiver import Feedback
from .steps import plain_lms_step, stable_loop_gain, stable_steps, symbol_rms

if TYPE_CHECKING:
    from .design import Design

MOST_FEEDBACK_TAPS = 32
_BOLDNESS = 3
"""The symbols' level is known, so their step needs no margin for it. The bolder it is beside that
of the taps on x, the more of the channel's tail it takes, and the less noise those raise."""
_ON_EQUAL_SYMBOLS = 0.75
"""Of the stable step. Until such a run counts as idle, the taps on x take their share of it too."""


def lower_feedback(design: Design, update_delay: int) -> Feedback:
    levels, formats = design.slicer_codes, design.formats
    unit = min(low_zeros(level) for level in levels if level)
    fine_bits = (design.feedback_taps * design.parts - 1).bit_length() + 1
    # Its step follows mu_lms, scaled from what suits the taps on x to what suits the symbols.
    own = _step(design, update_delay // design.update_period)
    octaves = round(math.log2(own / stable_steps(design, design.step_sizes.lms_period)[0]))
    product_fraction = 2 * formats.sample.fraction + design.steps.lms_format.fraction - unit
    return Feedback(
        taps=design.feedback_taps,
        multiples=tuple(level >> unit for level in levels),
        fine_bits=fine_bits,
        term_shift=formats.coefficient.fraction - unit - fine_bits,
        gain_shift=product_fraction - formats.weight.fraction - octaves,
        update_delay=update_delay,
    )


def _step(design: Design, in_flight: int) -> float:
    energy = design.feedback_taps * design.parts * max(level**2 for level in design.slicer_levels)
    on_equal_symbols = _ON_EQUAL_SYMBOLS * stable_loop_gain(in_flight) / energy
    return min(_BOLDNESS * plain_lms_step(design, symbol_rms(design), in_flight), on_equal_symbols)
