"""What is computed once a sample: the outputs and the gain."""

from typing import Any

import numpy as np
from numba import uint64

from .compiler import inlined
from .constants import Constants
from .vectors import bit_length

_LOGS = np.rint(32 * np.log2(np.arange(32, 64) / 32)).astype(np.int64)
_POWERS = np.rint(np.exp2(6 + np.arange(32) / 32)).astype(np.int64)


@inlined
def round_half_even(value: int, shift: int) -> int:
    if shift <= 0:
        # Anything larger saturates anyway, and must not overflow on its way there.
        up = min(-shift, 32)
        return min(max(value, -(1 << (33 - up))), 1 << (33 - up)) << up
    down = min(shift, 62)
    return (value + (1 << (down - 1)) - 1 + ((value >> down) & 1)) >> down


@inlined
def log2(value: int) -> int:
    octave = bit_length(value | 1) - 1
    top = value >> (octave - 5) if octave > 5 else value << (5 - octave)
    return 32 * octave + _LOGS[top & 31]


@inlined
def saturate(value: int, low: int, high: int, counts: Any, which: int, weight: int) -> int:
    if low <= value <= high:
        return value
    counts[which] += weight
    return low if value < low else high


@inlined
def _decide(y: int, levels: Any) -> int:
    decision = levels[0]
    for i in range(1, len(levels)):
        if 2 * y >= levels[i - 1] + levels[i]:
            decision = levels[i]
    return decision


@inlined
def outputs(
    k: Constants,
    total: int,
    d: int,
    levels: Any,
    train: int,
    counts: Any,
    shown: bool,
    options: bool,
) -> tuple[int, int, int]:
    """y, e and the decision. Saturations count only if these are `shown`."""
    rounded = (total + (1 << (k.total_shift - 1))) >> k.total_shift
    y = saturate(rounded, ~k.sample_max, k.sample_max, counts, 0, shown)
    decision, reference = 0, np.int64(d)
    if options and len(levels):
        decision = _decide(y, levels)
        if not train:
            reference = decision
    return y, saturate(reference - y, ~k.sample_max, k.sample_max, counts, 1, shown), decision


@inlined
def observe(k: Constants, s: Any, history: Any, now: int) -> None:
    if s.block_age == 0:
        s.earlier_peak, s.block_peak = s.block_peak, 0
    s.block_age = s.block_age + 1 if s.block_age + 1 < k.taps else 0
    for i in range(now, now + k.inputs):
        new, old = np.int64(history[uint64(i)]), np.int64(history[uint64(i + k.total_taps)])
        s.energy += new * new - old * old
        s.block_peak = max(s.block_peak, new ^ (new >> 63))


@inlined
def normalised_gain(k: Constants, s: Any, e: int, step: int, lms_step: bool, sums: Any) -> int:
    if step == 0 or s.energy < k.regularisation >> 8:
        return 0
    divisor = log2(s.energy + k.regularisation) - k.energy_offset
    if not lms_step:
        weight_sum, term_sum = sums
        weights = log2(weight_sum + k.epsilons)
        bare = log2(s.energy) - k.energy_offset + weights
        divisor = max(divisor + min(weights, k.loud_weights), bare) - k.weight_offset
        floor = log2(max(s.block_peak, s.earlier_peak)) + log2(term_sum) - k.floor_offset
        divisor = max(divisor, floor)
    ratio = log2(step) - divisor
    return round_half_even(e * _POWERS[ratio & 31], k.gain_shift + 6 - (ratio >> 5))
