"""LMS in floating point, with the options of a core that change what it computes."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from ..common.errors import InputError
from ..signals.iq import Values
from .references import Filtered

Signs = Literal["none", "error", "data", "both"]

# Of the carrier loop, in radians for each radian of phase error.
_PHASE_GAIN, _FREQUENCY_GAIN = 0.02, 1e-4


class _Rule(NamedTuple):
    mu: float
    delta: float
    """Below zero for a step that is not normalised."""
    error_sign: bool
    data_sign: bool
    update_every: int
    carrier: bool


class LmsVariant:
    """w += μ·e·x*, on real or complex signals, always against d.

    `signs` takes the sign of e, of x or of both, on each axis. With `delta` it is NLMS. Of each
    `update_every` samples the last adapts. The `feedback_taps` are on past values of d, and
    `carrier` turns the other taps' sum back by a tracked phase. The weights are in a core's order.
    """

    def __init__(
        self,
        taps: int,
        mu: float,
        *,
        signs: Signs = "none",
        delta: float | None = None,
        update_every: int = 1,
        is_complex: bool = False,
        inputs: int = 1,
        samples_per_symbol: int = 1,
        feedback_taps: int = 0,
        carrier: bool = False,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        if min(taps, inputs, samples_per_symbol, update_every) < 1:
            raise InputError("taps, inputs, samples_per_symbol and update_every start from 1")
        if carrier and not is_complex:
            raise InputError("carrier needs complex signals")
        self.mu, self._spacing = mu, samples_per_symbol
        self._rule = _Rule(
            float(mu),
            -1.0 if delta is None else float(delta),
            signs in ("error", "both"),
            signs in ("data", "both"),
            update_every,
            carrier,
        )
        self._weights, self._operands = np.zeros((2, inputs * taps + feedback_taps), complex)
        self._weights[:] = 0 if initial_weights is None else initial_weights
        self._is_complex, self._inputs, self._taps = is_complex, inputs, taps
        self._age, self._loop = 0, np.zeros(2)

    @property
    def weights(self) -> Values:
        return (self._weights if self._is_complex else self._weights.real).copy()

    def process(self, x: ArrayLike, d: ArrayLike) -> Filtered:
        """x has a row for each value of d: a symbol's samples, oldest first, and each by input."""
        if not self._is_complex and (np.iscomplexobj(x) or np.iscomplexobj(d)):
            raise InputError("the signals are complex: pass is_complex=True")
        x, d = np.array(x, complex), np.array(d, complex)
        if d.ndim != 1 or x.size != len(d) * self._spacing * self._inputs:
            columns = self._spacing * self._inputs
            raise InputError(
                f"x has shape {x.shape} and d {d.shape}: expected (n, {columns}), (n,)"
            )
        x = x.reshape(len(d), self._spacing, self._inputs)
        state = self._weights, self._operands, self._loop
        y = _adapt(*state, x, d, self._taps, self._age, self._rule)
        self._age += len(d)
        return Filtered(y, d - y) if self._is_complex else Filtered(y.real, (d - y).real)


@njit(cache=True, inline="always")
def _sign(value: Any) -> Any:
    return np.sign(value.real) + 1j * np.sign(value.imag)


@njit(cache=True, nogil=True, error_model="numpy")
def _adapt(
    w: Values, u: Values, loop: Values, x: Values, d: Values, taps: int, age: int, rule: _Rule
) -> Values:
    """`u` is what each weight multiplies, and `loop` the carrier's phase and frequency."""
    y, forward = np.zeros(len(d), np.complex128), taps * x.shape[2]
    for n in range(len(d)):
        for sample in x[n]:
            for k in range(forward - 1, 0, -1):
                u[k] = u[k - 1]
            u[:forward:taps] = sample
        turn, energy = np.exp(1j * loop[0]) if rule.carrier else 1 + 0j, rule.delta
        for k in range(len(w)):
            y[n] += w[k] * u[k] * (np.conj(turn) if k < forward else 1)
            energy += u[k].real ** 2 + u[k].imag ** 2
        if (age + n + 1) % rule.update_every == 0:
            e = _sign(d[n] - y[n]) if rule.error_sign else d[n] - y[n]
            gain = e * (rule.mu / energy if rule.delta >= 0 else rule.mu)
            for k in range(len(w)):
                operand = _sign(u[k]) if rule.data_sign else u[k]
                w[k] += gain * np.conj(operand) * (turn if k < forward else 1)
        if rule.carrier:
            ahead = (y[n] * np.conj(d[n])).imag / (abs(y[n]) * abs(d[n]) + 1e-12)
            loop[1] += _FREQUENCY_GAIN * ahead
            loop[0] += loop[1] + _PHASE_GAIN * ahead
        for k in range(len(w) - 1, forward - 1, -1):
            u[k] = u[k - 1] if k > forward else d[n]
    return y
