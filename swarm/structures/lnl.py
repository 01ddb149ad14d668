"""The LNL cascade of eqs. 20 to 22: a linear section, a memoryless power, a linear section."""

from functools import cache
from typing import Any, Self

import numpy as np

from ..engine.compiler import Kernel, helper, kernel
from ..engine.simd import WIDTH, Floats, Rows, Simd, columns, registers, skip, splat, store
from .base import FITNESS, GRADIENT, Structure
from .section import Section, direct_step, filter_step, gradient_step

HIGHEST_POWER = 16


@helper
def _shape(gains: Rows, lowest: int, highest: int, u: Simd) -> tuple[Simd, Simd]:
    """Σ gains·uᵏ over the powers from `lowest` to `highest`, and its derivative."""
    value, slope, below = splat(0.0), splat(0.0), splat(1.0)
    for power in range(1, highest + 1):
        if power >= lowest:
            slope += gains[power - lowest] * below * power
            value += gains[power - lowest] * (below * u)
        below *= u
    return value, slope


@cache
def _fitness_kernel(nb1: int, na1: int, lowest: int, highest: int, nb2: int, na2: int) -> Kernel:
    gains_at = nb1 + 1 + na1
    second_at = gains_at + highest - lowest + 1
    size = second_at + nb2 + 1 + na2
    first_states = max(nb1, na1) + 1
    states = first_states + max(nb2, na2) + 1

    @kernel(FITNESS, (nb1, na1, lowest, highest, nb2, na2))
    def fitness(
        position: Any, layout: Any, x: Any, d: Any, start: int, first: int, stop: int, out: Any
    ) -> None:
        p, state = registers(size), registers(states)
        for column in range(0, len(out), WIDTH):
            for k in range(size):
                p[k] = columns(position, column)[k]
            for k in range(states):
                state[k] = 0.0
            total = splat(0.0)
            for n in range(start, stop):
                u = filter_step(p, nb1, na1, state, splat(x[np.uintp(n)]))
                v = _shape(skip(p, gains_at), lowest, highest, u)[0]
                y = filter_step(skip(p, second_at), nb2, na2, skip(state, first_states), v)
                if n >= first:
                    error = d[np.uintp(n)] - y
                    total += error * error
            store(out, column, total / (stop - first))

    return fitness


@kernel(GRADIENT)
def _gradient(
    position: Any, column: int, layout: Any, x: Any, start: int, stop: int, state: Any, out: Any
) -> None:
    nb1, na1, lowest, highest, nb2, na2 = layout
    size1, size2 = nb1 + 1 + na1, nb2 + 1 + na2
    second_at = size1 + highest - lowest + 1
    p, memory1 = columns(position, column), columns(state, column)
    second = skip(p, second_at)
    memory2 = skip(memory1, size1 * (na1 + 1))
    chains = skip(memory2, size2 * (na2 + 1))
    for n in range(start, stop):
        slope = columns(out, (n - start) * WIDTH)
        u = gradient_step(p, nb1, na1, memory1, splat(x[n]), slope)
        v, steepness = _shape(skip(p, size1), lowest, highest, u)
        for k in range(size1):
            slope[k] *= steepness
        term = u
        for power in range(1, highest + 1):
            if power >= lowest:
                slope[size1 + power - lowest] = term
            term = term * u
        # So far these are slopes of v; each goes through the second section, as v does.
        for k in range(second_at):
            slope[k] = direct_step(second, nb2, na2, skip(chains, k * size2), slope[k])
        y = gradient_step(second, nb2, na2, memory2, v, skip(slope, second_at))
        slope[second_at + size2] = y


class LNL(Structure):
    """Parameters: the first section's, a gain for each power, the second section's.

    Scale can move between the three stages, so compare two cascades by their outputs.
    """

    name = "lnl"
    usage = "lnl:ORDER,POWER,ORDER or lnl:NB,NA,POWER,NB,NA"
    gradient = _gradient
    with_lower_powers = False

    def __init__(self, first: Section, power: int, second: Section) -> None:
        self.first, self.second = first, second
        self.powers = np.arange(1 if self.with_lower_powers else power, power + 1)
        self._second_at = first.size + len(self.powers)
        self.size = self._second_at + second.size
        orders = [first.nb, first.na, self.powers[0], power, second.nb, second.na]
        self.memory = first.nb + second.nb
        self.layout = np.array(orders, dtype=np.intp)
        chains = self._second_at * second.size
        self.gradient_states = first.gradient_states + second.gradient_states + chains
        self.denominators = ((first.nb + 1, first.na), (self.size - second.na, second.na))

    def __str__(self) -> str:
        nb1, na1, _, power, nb2, na2 = self.layout
        if (nb1, nb2) == (na1, na2):
            return f"{self.name}:{nb1},{power},{nb2}"
        return f"{self.name}:{nb1},{na1},{power},{nb2},{na2}"

    @classmethod
    def from_orders(cls, *orders: int) -> Self | None:
        if len(orders) == 3:
            orders = (orders[0], *orders, orders[2])
        if len(orders) != 5 or not 1 <= orders[2] <= HIGHEST_POWER:
            return None
        return cls(Section(*orders[:2]), orders[2], Section(*orders[3:]))

    @property
    def fitness(self) -> Kernel:
        return _fitness_kernel(*self.layout.tolist())

    def _stages(self, parameters: Floats) -> list[Floats]:
        return np.split(parameters, [self.first.size, self._second_at])

    def output(self, parameters: Floats, x: Floats) -> Floats:
        first, gains, second = self._stages(parameters)
        polynomial = np.concatenate([gains[::-1], np.zeros(self.powers[0])])
        return self.second.output(second, np.polyval(polynomial, self.first.output(first, x)))

    def rescaled(self, parameters: Floats, x_scale: float, d_scale: float) -> Floats:
        scaled = parameters.copy()
        first, _, second = self._stages(scaled)
        first[: self.first.nb + 1] /= x_scale
        second[: self.second.nb + 1] *= d_scale
        return scaled

    def coefficients(self, parameters: Floats, delay: int = 0) -> dict[str, Any]:
        first, gains, second = self._stages(parameters)
        (b1, a1), (b2, a2) = self.first.split(first), self.second.split(second)
        return {
            "first": {"b": [0.0] * delay + b1.tolist(), "a": a1.tolist()},
            "powers": self.powers.tolist(),
            "gains": gains.tolist(),
            "second": {"b": b2.tolist(), "a": a2.tolist()},
        }

    def random_starts(self, rng: np.random.Generator, count: int) -> Floats:
        gains = np.tile(0.3 ** np.arange(len(self.powers)), (count, 1))
        first = self.first.random_starts(rng, count, 0.5)
        return np.hstack([first, gains, self.second.random_starts(rng, count, 0.5)])


class WienerHammerstein(LNL):
    """The same cascade with every power from 1 up, as a real amplifier has."""

    name = "wh"
    usage = "wh:ORDER,DEGREE,ORDER or wh:NB,NA,DEGREE,NB,NA"
    with_lower_powers = True
