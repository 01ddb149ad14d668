"""The compiled loops of the floating-point references.

Each adapts `w` in place and returns the outputs. `history` holds the samples newest first,
`inputs` at a time.
"""

import numpy as np
from numba import njit

from ..signals.stimuli import Reals

# Sums may be reordered into vector lanes, but a diverging filter must still reach inf and NaN.
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_compiled
def _dot(a: Reals, b: Reals) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@_compiled
def unnormalised(
    w: Reals, history: Reals, d: Reals, inputs: int, plain: Reals, proportional: Reals
) -> Reals:
    y = np.empty(len(d))
    for n in range(len(d)):
        x = history[(len(d) - 1 - n) * inputs :]
        y[n] = _dot(w, x)
        e = d[n] - y[n]
        plain_gain, proportional_gain = plain[n] * e, proportional[n] * e
        for i in range(len(w)):
            w[i] += (plain_gain + proportional_gain * abs(w[i])) * x[i]
    return y


@_compiled
def ipnlms(
    w: Reals, history: Reals, d: Reals, inputs: int, mu: float, delta: float, alpha: float
) -> Reals:
    y = np.empty(len(d))
    plain = (1 - alpha) / (2 * len(w))
    for n in range(len(d)):
        x = history[(len(d) - 1 - n) * inputs :]
        output = energy = weighted_energy = weight_sum = 0.0
        for i in range(len(w)):
            output += w[i] * x[i]
            energy += x[i] * x[i]
            weighted_energy += abs(w[i]) * x[i] * x[i]
            weight_sum += abs(w[i])
        y[n] = output
        proportional = (1 + alpha) / (2 * weight_sum + 1e-12)
        divisor = plain * (energy + delta) + proportional * weighted_energy
        if divisor > 0:
            gain = mu * (d[n] - output) / divisor
            for i in range(len(w)):
                w[i] += gain * (plain + proportional * abs(w[i])) * x[i]
    return y


@_compiled
def pnlms(
    w: Reals,
    history: Reals,
    d: Reals,
    inputs: int,
    mu: float,
    delta: float,
    rho: float,
    start: float,
) -> Reals:
    y = np.empty(len(d))
    for n in range(len(d)):
        x = history[(len(d) - 1 - n) * inputs :]
        y[n] = _dot(w, x)
        largest = start
        for i in range(len(w)):
            largest = max(largest, abs(w[i]))
        floor = rho * largest
        shares = weighted_energy = 0.0
        for i in range(len(w)):
            share = max(floor, abs(w[i]))
            shares += share
            weighted_energy += share * x[i] * x[i]
        divisor = weighted_energy + delta * shares / len(w)
        if divisor > 0:
            gain = mu * (d[n] - y[n]) / divisor
            for i in range(len(w)):
                w[i] += gain * max(floor, abs(w[i])) * x[i]
    return y


@_compiled
def rls(
    w: Reals, history: Reals, d: Reals, inputs: int, inverse: Reals, forgetting: float
) -> Reals:
    y = np.empty(len(d))
    direction = np.empty(len(w))
    for n in range(len(d)):
        x = history[(len(d) - 1 - n) * inputs :]
        y[n] = _dot(w, x)
        for i in range(len(w)):
            direction[i] = _dot(inverse[i], x)
        divisor = forgetting + _dot(direction, x)
        for i in range(len(w)):
            w[i] += direction[i] * (d[n] - y[n]) / divisor
        _downdate(inverse, direction / np.sqrt(divisor), 1 / forgetting)
    return y


@njit(cache=True, nogil=True)
def _downdate(matrix: Reals, vector: Reals, scale: float) -> None:
    """In strict arithmetic, which keeps the matrix symmetric: RLS diverges once it is not."""
    for i in range(len(vector)):
        row, factor = matrix[i], vector[i]
        for j in range(len(vector)):
            row[j] = (row[j] - factor * vector[j]) * scale
