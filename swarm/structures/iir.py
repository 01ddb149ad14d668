"""The direct-form IIR filter of eq. 12."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

from ..engine.compiler import Kernel, helper, kernel
from ..engine.qr import solve_tall
from ..engine.simd import WIDTH, Floats, Rows, Simd, columns, registers, splat, store
from ..engine.stability import stabilised
from .base import FITNESS, GRADIENT, Structure
from .section import Section, filter_step, gradient_step

_MOST_PASSES = 16


@helper
def _squared_error(
    p: Rows, nb: int, na: int, state: Rows, x: Floats, d: Floats, start: int, stop: int
) -> Simd:
    # After `order` samples each state is back in its own register, so a block needs no copies.
    block = min(max(nb, na, 1), 8)
    whole = stop - (stop - start) % block
    total = splat(0.0)
    for n in range(start, whole, block):
        for i in range(block):
            at = np.uintp(n + i)
            error = d[at] - filter_step(p, nb, na, state, splat(x[at]))
            total += error * error
    for n in range(whole, stop):
        error = d[n] - filter_step(p, nb, na, state, splat(x[n]))
        total += error * error
    return total


@cache
def _fitness_kernel(nb: int, na: int) -> Kernel:
    """Compiled for these orders, so that the filter's state stays in registers."""
    size, states = nb + 1 + na, max(nb, na) + 1

    @kernel(FITNESS, (nb, na))
    def fitness(
        position: Any, layout: Any, x: Any, d: Any, start: int, first: int, stop: int, out: Any
    ) -> None:
        p, state = registers(size), registers(states)
        for column in range(0, len(out), WIDTH):
            for k in range(size):
                p[k] = columns(position, column)[k]
            for k in range(states):
                state[k] = 0.0
            _squared_error(p, nb, na, state, x, d, start, first)
            store(out, column, _squared_error(p, nb, na, state, x, d, first, stop) / (stop - first))

    return fitness


@kernel(GRADIENT)
def _gradient(
    position: Any, column: int, layout: Any, x: Any, start: int, stop: int, state: Any, out: Any
) -> None:
    nb, na = layout[0], layout[1]
    p, memory = columns(position, column), columns(state, column)
    for n in range(start, stop):
        slope = columns(out, (n - start) * WIDTH)
        slope[nb + 1 + na] = gradient_step(p, nb, na, memory, splat(x[n]), slope)


class IIR(Structure):
    name = "iir"
    usage = "iir:NUMERATOR_ORDER,DENOMINATOR_ORDER"
    gradient = _gradient

    def __init__(self, nb: int, na: int) -> None:
        self.section = Section(nb, na)
        self.size = self.section.size
        self.memory = nb
        self.layout = np.array([nb, na], dtype=np.intp)
        self.gradient_states = self.section.gradient_states
        self.denominators = ((nb + 1, na),)

    def __str__(self) -> str:
        return f"iir:{self.section.nb},{self.section.na}"

    @classmethod
    def from_orders(cls, *orders: int) -> Self | None:
        return cls(orders[0], orders[-1]) if len(orders) <= 2 else None

    @property
    def fitness(self) -> Kernel:
        return _fitness_kernel(self.section.nb, self.section.na)

    def output(self, parameters: Floats, x: Floats) -> Floats:
        return self.section.output(parameters, x)

    def rescaled(self, parameters: Floats, x_scale: float, d_scale: float) -> Floats:
        b, a = self.section.split(parameters)
        return np.concatenate([b * (d_scale / x_scale), a[1:]])

    def coefficients(self, parameters: Floats, delay: int = 0) -> dict[str, Any]:
        b, a = self.section.split(parameters)
        return {"b": [0.0] * delay + b.tolist(), "a": a.tolist()}

    def random_starts(self, rng: np.random.Generator, count: int) -> Floats:
        return self.section.random_starts(rng, count, 0.9)

    def estimates(self, x: Floats, d: Floats, warmup: int) -> list[Floats]:
        """The equation-error fit, and Steiglitz and McBride's passes that remove its bias."""
        nb, na, order = self.section.nb, self.section.na, self.section.order
        signals = np.zeros((2, order + len(x)))
        signals[:, order:] = x, d
        filtered, errors = signals.copy(), []
        found: list[Floats] = []
        past = sliding_window_view(filtered, len(x), axis=1)[:, ::-1, warmup:]
        inputs, outputs = past[0, : nb + 1], past[1, : na + 1]
        while len(found) < _MOST_PASSES:
            fit = solve_tall(np.concatenate([inputs, -outputs[1:], outputs[:1]]))
            fit[nb + 1 :] = stabilised(fit[nb + 1 :])
            b, a = self.section.split(fit)
            filtered[:] = lfilter([1.0], a, signals)
            found.append(fit)
            errors.append(np.square(d[warmup:] - np.einsum("k,kn", b, inputs)).sum())
            if len(errors) > 2 and all(abs(e - errors[-1]) < 0.05 * e for e in errors[-3:-1]):
                break
        return [found[0], found[int(np.argmin(errors))]]
