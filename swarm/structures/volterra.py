"""The truncated Volterra filter of eq. 17: a weighted sum of products of past inputs."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import cho_factor, cho_solve

from ..engine.compiler import kernel
from ..engine.simd import WIDTH, Floats, columns, load, registers, splat, store
from .base import FITNESS, GRADIENT, Structure, require_size

HIGHEST_DEGREE = 16
_SAMPLES_AT_ONCE = 4
_REFINEMENTS = 3
_BLOCK_ELEMENTS = 2**20


@kernel(FITNESS)
def _fitness(
    position: Any, layout: Any, x: Any, d: Any, start: int, first: int, stop: int, out: Any
) -> None:
    y = registers(_SAMPLES_AT_ONCE)
    for column in range(0, len(out), WIDTH):
        p, total = columns(position, column), splat(0.0)
        for n in range(first, stop, _SAMPLES_AT_ONCE):
            for i in range(_SAMPLES_AT_ONCE):
                y[i] = 0.0
            at = 0
            for k in range(len(position)):
                # Here the slots run along time: the products are the same for every particle.
                product = load(x, n - layout[at + 1])
                for factor in range(at + 2, at + 1 + layout[at]):
                    product *= load(x, n - layout[factor])
                at += 1 + layout[at]
                for i in range(_SAMPLES_AT_ONCE):
                    y[i] += p[k] * product[i]
            for i in range(_SAMPLES_AT_ONCE):
                if n + i < stop:
                    error = d[n + i] - y[i]
                    total += error * error
        store(out, column, total / (stop - first))


@kernel(GRADIENT)
def _gradient(
    position: Any, column: int, layout: Any, x: Any, start: int, stop: int, state: Any, out: Any
) -> None:
    p = columns(position, column)
    for n in range(start, stop):
        slope, y, at = columns(out, (n - start) * WIDTH), splat(0.0), 0
        for k in range(len(position)):
            product = 1.0
            for factor in range(at + 1, at + 1 + layout[at]):
                product *= x[n - layout[factor]]
            at += 1 + layout[at]
            slope[k] = product
            y += p[k] * product
        slope[len(position)] = y


class Volterra(Structure):
    """One parameter for each product of up to `degree` of x(n) … x(n − order)."""

    name = "volterra"
    usage = "volterra:ORDER,DEGREE"
    fitness = _fitness
    gradient = _gradient

    def __init__(self, order: int, degree: int = 2) -> None:
        self.reach, self.memory, self.degree = order, order, degree
        self.size = require_size(math.comb(order + 1 + degree, degree) - 1)
        # Within a degree, pure powers come first, as in eq. 17.
        self.terms = sorted(
            (
                delays
                for factors in range(1, degree + 1)
                for delays in combinations_with_replacement(range(order + 1), factors)
            ),
            key=lambda delays: (len(delays), len(set(delays))),
        )
        # For each term: its number of factors, then their delays.
        self.layout = np.array([v for term in self.terms for v in (len(term), *term)], np.intp)

    def __str__(self) -> str:
        return f"volterra:{self.reach},{self.degree}"

    @classmethod
    def from_orders(cls, *orders: int) -> Self | None:
        valid = len(orders) == 1 or (len(orders) == 2 and 1 <= orders[1] <= HIGHEST_DEGREE)
        return cls(*orders) if valid else None

    def _regressors(self, x: Floats, first: int) -> Iterator[tuple[slice, Floats]]:
        """The products, a row per term, in blocks of samples so that memory stays bounded."""
        past = sliding_window_view(np.pad(x, (self.reach, 0)), len(x))[::-1]
        step = max(_BLOCK_ELEMENTS // self.size, 1024)
        for start in range(first, len(x), step):
            span = slice(start, min(start + step, len(x)))
            block = np.empty((self.size, span.stop - start))
            for row, (delay, *others) in zip(block, self.terms, strict=True):
                row[:] = past[delay, span]
                for other in others:
                    row *= past[other, span]
            yield span, block

    def output(self, parameters: Floats, x: Floats) -> Floats:
        blocks = self._regressors(x, 0)
        return np.concatenate([np.einsum("k,kn", parameters, block) for _, block in blocks])

    def solve(self, x: Floats, d: Floats, warmup: int) -> Floats:
        """By the normal equations; refining on the residual wins back the digits they lose."""
        gram, parameters = np.zeros((self.size, self.size)), np.zeros(self.size)
        for _, block in self._regressors(x, warmup):
            gram += block @ block.T
        # A trace of ridge keeps near zero what the input does not excite.
        gram[np.diag_indices(self.size)] *= 1 + 1e-14 * self.size + 1e-13
        gram[np.diag_indices(self.size)] += 1e-13 * len(x)
        factor = cho_factor(gram, overwrite_a=True)
        for _ in range(_REFINEMENTS):
            pull = np.zeros(self.size)
            for span, block in self._regressors(x, warmup):
                pull += np.einsum("kn,n", block, d[span] - np.einsum("k,kn", parameters, block))
            parameters += cho_solve(factor, pull)
        return parameters

    def rescaled(self, parameters: Floats, x_scale: float, d_scale: float) -> Floats:
        degrees = np.array([len(term) for term in self.terms])
        return parameters * (d_scale / x_scale) / x_scale ** (degrees - 1.0)

    def coefficients(self, parameters: Floats, delay: int = 0) -> dict[str, Any]:
        delays = [[delay + k for k in term] for term in self.terms]
        return {"delays": delays, "weights": parameters.tolist()}
