"""The levels of correlation in x at which a pipelined core halves its steps.

Steps are chosen for white x, whose energy is shared by as many modes as there are taps. A constant
or a tone puts it all into one mode, which a delayed update then overshoots.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .steps import dispersive_weight_sum, stable_loop_gain, symbol_rms
from .structure import BackedOff

if TYPE_CHECKING:
    from .design import Design

# Whatever a tone's frequency, its correlation at one of these lags is at least cos 36°. That of
# a short channel's echoes, which does no harm, has died away by then.
_LAGS = (4, 8, 12, 16)
# The share of the stable loop gain at which the steps are halved.
_MARGIN = 1 / 2
_MOST_HALVINGS = 6
# Over fewer samples, white x at the design's level would often pass for a tone.
_LEAST_AVERAGE_BITS = 5
_THRESHOLD_BITS = 4


def lower_backoff(design: Design) -> BackedOff | None:
    """None if no x is loud enough to need it."""
    delay, sample = design.updates_in_flight, design.formats.sample
    if not delay:
        return None
    stable_gain = stable_loop_gain(delay)
    # The loop's gain goes as the square of x, or as its size if the update takes only its sign.
    power = 1 if design.uses_signs else 2
    first = (_MARGIN * stable_gain / _loop_gain(design) / design.parts) ** (1 / power) / sample.lsb
    dropped = max(math.frexp(first)[1] - _THRESHOLD_BITS, 0)
    levels = (math.ceil(first * 2 ** (n / power - dropped)) for n in range(_MOST_HALVINGS))
    thresholds = tuple(level for level in levels if level <= sample.max >> dropped)
    if not thresholds:
        return None
    return BackedOff(
        design.steps.lms_format.bits,
        design.steps.gain_shift,
        lags=_LAGS,
        ages=_ages(design),
        dropped_bits=dropped,
        average_bits=max((design.taps - 1).bit_length() - 2, _LEAST_AVERAGE_BITS),
        thresholds=thresholds,
        hold=max(design.taps, 2**_LEAST_AVERAGE_BITS),
    )


def _ages(design: Design) -> tuple[int, ...]:
    """Where a turn has several samples, a tone may cross zero at the newest of every turn. It is
    then near its peak at one of these ages."""
    turn = design.update_period * design.samples_per_symbol
    ages = {min(1 << octave, design.taps - 1) for octave in range((turn - 1).bit_length())}
    return tuple(sorted(ages - {0}))


def _loop_gain(design: Design) -> float:
    """The share of e that the bolder kind of step takes away, on a constant x of 1."""
    steps = design.steps
    lms = steps.mu_lms * design.total_taps
    if design.update == "lms":
        return lms
    own = steps.mu_ssslms * dispersive_weight_sum(design) * _channel_gain(design)
    return max(lms, own) if design.keeps_lms_steps or design.warmup else own


def _channel_gain(design: Design) -> float:
    if design.slicer_levels:
        return symbol_rms(design) / (2 * design.input_rms)
    return design.loudest_channel
