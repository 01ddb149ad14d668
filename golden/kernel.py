"""The compiled model's loops.

Numba widens every integer operation to 64 bits; each `word(...)` narrows it again, which lets
LLVM use 32-bit vector lanes. Unsigned indices spare it a test for negative ones. All compiled
code stays in this file, because Numba's cache notices changes to one file only.
"""

from typing import Any

import numpy as np
from numba import njit, uint64

from .normaliser import LOG_TABLE, POWER_TABLE


def _record(names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names.split()])


STATE = _record("age phase leak_age slot energy block_age block_peak earlier_peak")
UPDATE = _record("adapt gain leak")
CONTROL = _record("revert_to_lms freeze train mu_lms mu_ssslms warmup lms_period")

_LOGS = np.array(LOG_TABLE)
_POWERS = np.array(POWER_TABLE)
# Nothing here allocates, and reference counting would cost more than a sample's arithmetic.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}
_inlined = njit(forceinline=True, **_OPTIONS)


@_inlined
def _filter(k: Any, w: Any, x: Any, r: Any, lms_step: bool, total: Any) -> Any:
    """Adds one input's terms to `total`, and leaves its regressors in `r`."""
    word, sum_word = w.dtype.type, type(total)
    mask = 8 * w.itemsize - 1
    guard, term_shift = word(k.guard_bits & mask), word(k.term_shift & mask)
    shift = k.x_shift if lms_step else k.product_shift
    up, down = word(max(-shift, 0) & mask), word(max(shift, 0) & mask)
    high = word(k.path_max)
    low = word(~high)
    if lms_step:
        for i in range(uint64(len(w))):
            product = word(word(w[i] >> guard) * x[i])
            total = sum_word(total + word(product >> term_shift))
            r[i] = word(x[i] << up) >> down
    elif not k.blend:
        for i in range(uint64(len(w))):
            product = word(word(w[i] >> guard) * x[i])
            total = sum_word(total + word(product >> term_shift))
            r[i] = max(word(word(product >> down) ^ word(w[i] >> mask)), low)
    else:
        x_up = word(max(-k.epsilon_shift, 0) & mask)
        x_down = word(min(max(k.epsilon_shift, 0), mask) & mask)
        for i in range(uint64(len(w))):
            product = word(word(w[i] >> guard) * x[i])
            total = sum_word(total + word(product >> term_shift))
            magnitude = word(word(word(product << up) >> down) ^ word(w[i] >> mask))
            blended = word(magnitude + word(word(x[i] << x_up) >> x_down) + 2)
            r[i] = min(max(word(blended >> 2), low), high)
    return total


@_inlined
def _update(k: Any, w: Any, r: Any, gain: int, leak: int) -> int:
    """Applies one update and returns how many weights refused it."""
    word = w.dtype.type
    mask = 8 * w.itemsize - 1
    shift = word(max(k.update_shift, 0) & mask)
    factor = word(gain << max(-k.update_shift, 0))
    parity = word(shift > 0)
    almost_half = word(((1 << shift) - 1) >> 1)
    leak_shift, leak_mask = word(k.leak_shift & mask), word(-leak)
    offset, outside = word(k.weight_max + 1), word(~(2 * k.weight_max + 1))
    refused = word(0)
    for i in range(uint64(len(w))):
        product = word(r[i] * factor)
        delta = word(word(product + almost_half + (word(product >> shift) & parity)) >> shift)
        wanted = word(w[i] + delta)
        if leak:
            wanted = word(wanted - (word(w[i] >> leak_shift) & leak_mask))
        fits = word((wanted + offset) & outside) == 0
        refused = word(refused + (not fits))
        w[i] = word(w[i] + (word(wanted - w[i]) & word(-word(fits))))
    return refused


@_inlined
def _round_half_even(value: int, shift: int) -> int:
    if shift <= 0:
        # Anything larger saturates anyway, and must not overflow on its way there.
        up = min(-shift, 32)
        return min(max(value, -(1 << (33 - up))), 1 << (33 - up)) << up
    down = min(shift, 62)
    return (value + (1 << (down - 1)) - 1 + ((value >> down) & 1)) >> down


@_inlined
def _log2(value: int) -> int:
    octave = 0
    for stride in (32, 16, 8, 4, 2, 1):
        if value >> (octave + stride):
            octave += stride
    top = value >> (octave - 5) if octave > 5 else value << (5 - octave)
    return 32 * octave + _LOGS[top & 31]


@_inlined
def _observe(k: Any, s: Any, history: Any, first: int, row: int) -> None:
    if s.block_age == 0:
        s.earlier_peak, s.block_peak = s.block_peak, 0
    s.block_age = s.block_age + 1 if s.block_age + 1 < k.taps else 0
    for channel in range(k.inputs):
        new = np.int64(history[first + channel * row])
        old = np.int64(history[first + channel * row + k.taps])
        s.energy += new * new - old * old
        s.block_peak = max(s.block_peak, new ^ (new >> 63))


@_inlined
def _magnitude_sums(k: Any, w: Any, x: Any) -> tuple[int, int]:
    word = w.dtype.type
    mask = 8 * w.itemsize - 1
    guard, term_shift = word(k.guard_bits & mask), word(k.term_shift & mask)
    weight_sum = term_sum = 0
    for i in range(uint64(len(w))):
        coefficient = word(w[i] >> guard)
        term = word(word(coefficient * x[i]) >> term_shift)
        weight_sum += word(coefficient ^ word(coefficient >> mask))
        term_sum += word(term ^ word(term >> mask))
    return weight_sum, term_sum


@_inlined
def _normalised_gain(
    k: Any, s: Any, e: int, step: int, lms_step: bool, weight_sum: int, term_sum: int
) -> int:
    if step == 0 or s.energy < k.regularisation >> 8:
        return 0
    divisor = _log2(s.energy + k.regularisation) - k.energy_offset
    if not lms_step:
        divisor += _log2(weight_sum + k.epsilons) - k.weight_offset
        floor = _log2(max(s.block_peak, s.earlier_peak)) + _log2(term_sum) - k.floor_offset
        divisor = max(divisor, floor)
    ratio = _log2(step) - divisor
    return _round_half_even(e * _POWERS[ratio & 31], k.gain_shift + 6 - (ratio >> 5))


@_inlined
def _saturate(value: int, low: int, high: int, counts: Any, which: int) -> int:
    if low <= value <= high:
        return value
    counts[which] += 1
    return low if value < low else high


@_inlined
def _decide(y: int, levels: Any) -> int:
    decision = levels[0]
    for i in range(1, len(levels)):
        if 2 * y >= levels[i - 1] + levels[i]:
            decision = levels[i]
    return decision


@njit(cache=True, **_OPTIONS)
def run(
    constants: Any,
    state: Any,
    weights: Any,
    regressors: Any,
    updates: Any,
    levels: Any,
    gear_shifts: Any,
    history: Any,
    d: Any,
    controls: Any,
    outputs: Any,
    counts: Any,
    zero: Any,
) -> None:
    """Filters a block. `regressors` and `updates` are rings of the updates in flight."""
    k, s = constants[0], state[0]
    count, taps, total_taps = len(d), k.taps, len(weights)
    row = len(history) // k.inputs
    for n in range(count):
        control = controls[min(n, len(controls) - 1)]
        warm = s.age >= control.warmup
        lms_step = bool(
            k.lms_only or control.revert_to_lms or not warm or (control.lms_period and not s.phase)
        )
        first = count - 1 - n + k.bulk_delay
        total, weight_sum, term_sum = zero, 0, 0
        for channel in range(k.inputs):
            w = weights[channel * taps :][:taps]
            x = history[first + channel * row :]
            r = regressors[s.slot * total_taps + channel * taps :]
            total = _filter(k, w, x, r, lms_step, total)
            if k.normalise and not lms_step:
                sums = _magnitude_sums(k, w, x)
                weight_sum, term_sum = weight_sum + sums[0], term_sum + sums[1]
        if k.normalise:
            _observe(k, s, history, first, row)

        rounded = (np.int64(total) + (1 << (k.total_shift - 1))) >> k.total_shift
        y = _saturate(rounded, ~k.sample_max, k.sample_max, counts, 0)
        reference = np.int64(d[n])
        if len(levels):
            outputs[2, n] = _decide(y, levels)
            if not control.train:
                reference = outputs[2, n]
        e = _saturate(reference - y, ~k.sample_max, k.sample_max, counts, 1)
        outputs[0, n], outputs[1, n], outputs[3, n] = y, e, lms_step

        update = updates[s.slot]
        update.adapt = 1 - control.freeze
        if update.adapt:
            step = control.mu_lms if lms_step else control.mu_ssslms
            for i in range(len(gear_shifts)):
                step >>= s.age >= gear_shifts[i]
            if k.normalise:
                gain = _normalised_gain(k, s, e, step, lms_step, weight_sum, term_sum)
            else:
                gain = _round_half_even(e * step, k.gain_shift)
            update.gain = _saturate(gain, -k.path_max, k.path_max, counts, 2)
            s.leak_age = s.leak_age + 1 if s.leak_age + 1 < k.leak_period else 0
            update.leak = k.leak_shift > 0 and s.leak_age == 0
            if warm:
                s.phase = s.phase + 1 if s.phase + 1 < control.lms_period else 0
            s.age += 1

        s.slot = s.slot + 1 if s.slot + 1 < len(updates) else 0
        due = updates[s.slot]
        if due.adapt:
            r = regressors[s.slot * total_taps :]
            counts[3] += _update(k, weights, r, due.gain, due.leak)
