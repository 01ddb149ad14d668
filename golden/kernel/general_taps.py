"""The general loop's passes over all taps, real or complex, in 64 bits."""

from typing import Any

from . import updates
from .arithmetic import magnitude, sign
from .compiler import inlined
from .tap import Tap, product, term


@inlined
def sums(tap: Tap, parts: int, weights: Any, x: Any) -> tuple[int, int, int, int]:
    """Of the terms' I and Q, and of the magnitudes of the coefficients and of the terms."""
    total_i = total_q = coefficients = terms = 0
    for n in range(0, len(weights), parts):
        w_i, x_i = weights[n], x[n]
        w_q, x_q = (weights[n + 1], x[n + 1]) if parts > 1 else (0, 0)
        i = term(tap, product(tap, w_i, x_i) - product(tap, w_q, x_q))
        q = term(tap, product(tap, w_i, x_q) + product(tap, w_q, x_i))
        total_i, total_q, terms = total_i + i, total_q + q, terms + magnitude(i) + magnitude(q)
        coefficients += magnitude(w_i >> tap.guard_bits) + magnitude(w_q >> tap.guard_bits)
    return total_i, total_q, coefficients, terms


@inlined
def _regressor(tap: Tap, rule: updates.Rule, kind: int, w: int, x: int) -> int:
    if kind == updates.LMS:
        return updates.lms(rule, w, x, 0)
    if kind == updates.SSSLMS:
        return updates.ssslms(rule, w, x, product(tap, w, x))
    if kind == updates.BLEND:
        return updates.blend(rule, w, x, product(tap, w, x))
    return x if kind == updates.SIGN_ERROR else sign(x)


@inlined
def regress(
    tap: Tap, rule: updates.Rule, kind: int, parts: int, weights: Any, x: Any, regressors: Any
) -> None:
    """Each weight has one for each part of its x."""
    for n in range(len(weights)):
        for part in range(parts):
            sample = x[(n & -parts) + part]
            regressors[n * parts + part] = _regressor(tap, rule, kind, weights[n], sample)


@inlined
def update(tap: Tap, parts: int, weights: Any, regressors: Any, due: Any) -> int:
    """Returns how many weights refused it."""
    refusals, (up, down) = 0, tap.update_shift
    for n in range(len(weights)):
        if parts == 1:
            exact = regressors[n] * due.mu_e
        elif n & 1:
            exact = regressors[2 * n] * due.mu_e_q - regressors[2 * n + 1] * due.mu_e
        else:
            exact = regressors[2 * n] * due.mu_e + regressors[2 * n + 1] * due.mu_e_q
        # The rounding is apart from the whole, since their sum could pass 64 bits.
        w, whole, rest = weights[n], exact << up >> down, exact & ((1 << down) - 1)
        wanted = w + whole + ((rest + tap.below_half + (whole & tap.tie_break)) >> down)
        if due.leak_turn:
            wanted -= (w >> tap.leak_shift) + ((w >> tap.guard_bits << 2 >> due.leak_turn) & 1)
        if magnitude(wanted) > tap.weight_max:
            refusals += 1
        else:
            weights[n] = wanted
    return refusals
