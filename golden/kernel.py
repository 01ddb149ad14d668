"""The compiled model's loops.

The inputs' delay lines are interleaved, so that all taps form one run, which is padded to whole
vectors with weights that stay zero. All compiled functions stay in this file, because Numba's
cache notices changes to one file only.
"""

from typing import Any

import numpy as np
from numba import njit, uint64

from .constants import Constants
from .normaliser import LOG_TABLE, POWER_TABLE
from .vectors import LANES, add_up, bit_length, largest, load, sign, store, zeros


def _record(names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names.split()])


STATE = _record("age phase leak_age slot energy block_age block_peak earlier_peak")
UPDATE = _record("adapt gain leak")
CONTROL = _record("revert_to_lms freeze train mu_lms mu_ssslms warmup lms_period")

_LOGS = np.array(LOG_TABLE)
_POWERS = np.array(POWER_TABLE)
_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)
# Nothing here allocates, and reference counting would cost more than a sample's arithmetic.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inlined = njit(forceinline=True, **_OPTIONS, **_NO_WRAPPERS)


@_inlined
def _magnitude(codes: Any) -> Any:
    return codes ^ sign(codes)


@_inlined
def _filter(
    k: Constants,
    weights: Any,
    history: Any,
    now: int,
    regressors: Any,
    lms_step: bool,
    total: Any,
    options: bool,
) -> int:
    """The sum of the terms. Leaves the regressors in `regressors`."""
    i = 0
    while True:
        w, x = load(weights, i), load(history, now + i)
        product = (w >> k.guard_bits * options) * x
        total += product >> k.term_shift
        if lms_step:
            regressor = x << k.x_up >> k.x_down * options
        elif not (options and k.blend):
            regressor = max((product >> k.product_down) ^ sign(w), ~k.path_max)
        else:
            regressor = (product << k.product_up >> k.product_down) ^ sign(w)
            regressor += x << k.epsilon_up >> k.epsilon_down
            regressor = min(max((regressor + 2) >> 2, ~k.path_max), k.path_max)
        store(regressors, i, regressor)
        i += LANES
        if i >= len(weights):
            break
    if k.total_taps % LANES:
        padding = load(_LANE_NUMBERS, 0) > k.total_taps % LANES - 1
        store(regressors, i - LANES, regressor - (regressor & padding))
    return add_up(total)


@_inlined
def _stepped(k: Constants, w: Any, regressor: Any, gain: int) -> Any:
    product = regressor * (gain << k.update_up)
    odd = (product >> k.update_down) & k.update_rounds
    return w + ((product + k.almost_half + odd) >> k.update_down)


@_inlined
def _update(k: Constants, weights: Any, regressors: Any, gain: int) -> None:
    """An update with no leak that cannot reach a rail, as nearly all are."""
    i = 0
    while True:
        store(weights, i, _stepped(k, load(weights, i), load(regressors, i), gain))
        i += LANES
        if i >= len(weights):
            break


@_inlined
def _checked_update(k: Constants, weights: Any, regressors: Any, gain: int, leak: int) -> Any:
    """Any update. Returns how many weights refused it, and how far all now are from the rails."""
    refusals = peak = zeros(weights[0])
    for i in range(0, len(weights), LANES):
        w = load(weights, i)
        wanted = _stepped(k, w, load(regressors, i), gain) - ((w >> k.leak_shift) & -leak)
        refused = _magnitude(wanted) > k.weight_max
        w = wanted ^ ((w ^ wanted) & refused)
        store(weights, i, w)
        refusals -= refused
        peak = max(peak, _magnitude(w))
    return add_up(refusals), k.weight_max - largest(peak)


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
    octave = bit_length(value | 1) - 1
    top = value >> (octave - 5) if octave > 5 else value << (5 - octave)
    return 32 * octave + _LOGS[top & 31]


@_inlined
def _observe(k: Constants, s: Any, history: Any, now: int) -> None:
    if s.block_age == 0:
        s.earlier_peak, s.block_peak = s.block_peak, 0
    s.block_age = s.block_age + 1 if s.block_age + 1 < k.taps else 0
    for i in range(now, now + k.inputs):
        new, old = np.int64(history[uint64(i)]), np.int64(history[uint64(i + k.total_taps)])
        s.energy += new * new - old * old
        s.block_peak = max(s.block_peak, new ^ (new >> 63))


@_inlined
def _magnitude_sums(k: Constants, weights: Any, history: Any, now: int, term_sum: Any) -> Any:
    weight_sum = zeros(weights[0])
    for i in range(0, len(weights), LANES):
        coefficient = load(weights, i) >> k.guard_bits
        term = coefficient * load(history, now + i) >> k.term_shift
        weight_sum += _magnitude(coefficient)
        term_sum += _magnitude(term)
    return add_up(weight_sum), add_up(term_sum)


@_inlined
def _normalised_gain(k: Constants, s: Any, e: int, step: int, lms_step: bool, sums: Any) -> int:
    if step == 0 or s.energy < k.regularisation >> 8:
        return 0
    divisor = _log2(s.energy + k.regularisation) - k.energy_offset
    if not lms_step:
        weight_sum, term_sum = sums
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


@_inlined
def _run(k: Constants, arrays: Any, block: Any, span: Any, sum_word: Any, options: bool) -> None:
    state, weights, regressors, updates, levels, gear_shifts = arrays
    history, d, controls, outputs, counts, _, _ = block
    ys, es, decisions, lms_steps, _ = outputs
    s, zero = state[0], zeros(sum_word)
    headroom = 0
    now = (len(d) - span[0] + k.bulk_delay) * k.inputs
    for n in range(uint64(span[0]), uint64(span[1])):
        now -= k.inputs
        control = controls[min(n, uint64(len(controls) - 1))]
        warm = s.age >= control.warmup
        lms_step = bool(
            k.lms_only or control.revert_to_lms or not warm or (control.lms_period and not s.phase)
        )
        slot = uint64(s.slot * options)
        total = _filter(k, weights, history, now, regressors[slot], lms_step, zero, options)

        rounded = (total + (1 << (k.total_shift - 1))) >> k.total_shift
        y = _saturate(rounded, ~k.sample_max, k.sample_max, counts, 0)
        reference = np.int64(d[n])
        if options and len(levels):
            decisions[n] = _decide(y, levels)
            if not control.train:
                reference = decisions[n]
        e = _saturate(reference - y, ~k.sample_max, k.sample_max, counts, 1)
        ys[n], es[n], lms_steps[n] = y, e, lms_step

        if options and k.normalise:
            _observe(k, s, history, now)
        update = updates[slot]
        update.adapt = 1 - control.freeze
        if update.adapt:
            step = control.mu_lms if lms_step else control.mu_ssslms
            for i in range(options * len(gear_shifts)):
                step >>= s.age >= gear_shifts[i]
            if options and k.normalise:
                sums = (0, 0) if lms_step else _magnitude_sums(k, weights, history, now, zero)
                gain = _normalised_gain(k, s, e, step, lms_step, sums)
            else:
                gain = _round_half_even(e * step, k.gain_shift)
            update.gain = _saturate(gain, -k.path_max, k.path_max, counts, 2)
            if options and k.leak_shift:
                s.leak_age = s.leak_age + 1 if s.leak_age + 1 < k.leak_period else 0
                update.leak = s.leak_age == 0
            if warm:
                s.phase = s.phase + 1 if s.phase + 1 < control.lms_period else 0
            s.age += 1

        if options:
            s.slot = s.slot + 1 if s.slot + 1 < len(updates) else 0
        slot = uint64(s.slot * options)
        due = updates[slot]
        if due.adapt:
            headroom -= (abs(due.gain) * (k.path_max + 1) << k.update_up >> k.update_down) + 1
            if headroom >= 0 and not due.leak:
                _update(k, weights, regressors[slot], due.gain)
            else:
                refused, headroom = _checked_update(
                    k, weights, regressors[slot], due.gain, due.leak
                )
                counts[3] += refused


@njit(cache=True, **_OPTIONS)
def run(k: Constants, arrays: Any, block: Any, sum_word: Any) -> None:
    """Filters a block. `arrays` outlive it, and `block` holds its inputs and outputs."""
    weights, d, stops, snapshots = arrays[1], block[1], block[-2], block[-1]
    for row in range(len(stops) + 1):
        span = (stops[row - 1] if row else 0, stops[row] if row < len(stops) else len(d))
        # LLVM builds the loop twice, and the second copy drops every test for an option.
        if k.options:
            _run(k, arrays, block, span, sum_word, True)
        else:
            _run(k, arrays, block, span, sum_word, False)
        if row < len(stops):
            for channel in range(k.inputs):
                for tap in range(k.taps):
                    snapshots[row, channel * k.taps + tap] = weights[tap * k.inputs + channel]
