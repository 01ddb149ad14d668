"""The passes over all taps. `total` comes in as zeros that are wide enough for the sum.

The busiest loops are `while` loops, which LLVM does not unroll: at 64 taps that would cost time.
"""

from typing import Any

import numpy as np

from .compiler import inlined
from .constants import Constants
from .vectors import LANES, add_up, largest, load, sign, store, zeros

_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)


@inlined
def _magnitude(codes: Any) -> Any:
    return codes ^ sign(codes)


@inlined
def sum_of_terms(
    k: Constants, weights: Any, history: Any, now: int, total: Any, options: bool
) -> int:
    i = 0
    while True:
        coefficient = load(weights, i) >> k.guard_bits * options
        total += coefficient * load(history, now + i) >> k.term_shift
        i += LANES
        if i >= len(weights):
            return add_up(total)


@inlined
def form_regressors(
    k: Constants, weights: Any, history: Any, now: int, target: Any, lms_step: bool, options: bool
) -> None:
    """A pass of its own, which the processor runs while it waits for the gain."""
    i = 0
    while True:
        w, x = load(weights, i), load(history, now + i)
        product = (w >> k.guard_bits * options) * x
        if lms_step:
            regressor = x << k.x_up >> k.x_down * options
        elif not (options and k.blend):
            regressor = max((product >> k.product_down) ^ sign(w), ~k.path_max)
        else:
            regressor = (product << k.product_up >> k.product_down) ^ sign(w)
            regressor += x << k.epsilon_up >> k.epsilon_down
            regressor = min(max((regressor + 2) >> 2, ~k.path_max), k.path_max)
        store(target, i, regressor)
        i += LANES
        if i >= len(weights):
            break
    if k.total_taps % LANES:
        padding = load(_LANE_NUMBERS, 0) > k.total_taps % LANES - 1
        store(target, i - LANES, regressor - (regressor & padding))


@inlined
def magnitude_sums(k: Constants, weights: Any, history: Any, now: int, total: Any) -> Any:
    weight_sum = zeros(weights[0])
    for i in range(0, len(weights), LANES):
        coefficient = load(weights, i) >> k.guard_bits
        term = coefficient * load(history, now + i) >> k.term_shift
        weight_sum += _magnitude(coefficient)
        total += _magnitude(term)
    return add_up(weight_sum), add_up(total)


@inlined
def _stepped(k: Constants, w: Any, regressor: Any, gain: int) -> Any:
    product = regressor * (gain << k.update_up)
    odd = (product >> k.update_down) & k.update_rounds
    return w + ((product + k.almost_half + odd) >> k.update_down)


@inlined
def update_and_sum(
    k: Constants,
    weights: Any,
    regressors: Any,
    gain: int,
    history: Any,
    now: int,
    total: Any,
    options: bool,
) -> int:
    """An update with no leak that cannot reach a rail, as nearly all are, and `sum_of_terms`."""
    i = 0
    while True:
        w = _stepped(k, load(weights, i), load(regressors, i), gain)
        store(weights, i, w)
        total += (w >> k.guard_bits * options) * load(history, now + i) >> k.term_shift
        i += LANES
        if i >= len(weights):
            return add_up(total)


@inlined
def checked_update(k: Constants, weights: Any, regressors: Any, gain: int, leak: int) -> Any:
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


@inlined
def copy(source: Any, target: Any) -> None:
    for i in range(0, len(source), LANES):
        store(target, i, load(source, i))
