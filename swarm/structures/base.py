"""What a structure is: a family of filters with a parameter vector, and two kernels."""

import re
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from numba import types
from numpy.typing import NDArray

from ...common.errors import InputError
from ..engine.compiler import Kernel
from ..engine.instructions import INTEGER, MATRIX, VECTOR
from ..engine.simd import Floats
from ..engine.stability import pole_radius

LAYOUT = INTEGER[::1]
# fitness(position, layout, x, d, start, first, stop, out): each particle's filter starts at rest
# at sample `start`, and `out` gets its mean squared error from `first` up to `stop`.
FITNESS = types.none(MATRIX, LAYOUT, VECTOR, VECTOR, INTEGER, INTEGER, INTEGER, VECTOR)
# gradient(position, column, layout, x, start, stop, state, out): steps one vector of particles,
# whose memory is in `state`. Each sample fills a vector of columns of `out` with ∂y/∂parameters,
# then y.
GRADIENT = types.none(MATRIX, INTEGER, LAYOUT, VECTOR, INTEGER, INTEGER, MATRIX, MATRIX)

# A fit holds a square matrix with a row for each parameter.
MOST_PARAMETERS = 8192
STRUCTURES: dict[str, type["Structure"]] = {}


class Structure(ABC):
    """Setting `name` registers a subclass; `name:1,2,…` then reaches its `from_orders`."""

    name: ClassVar[str]
    usage: ClassVar[str]

    size: int  # parameters
    layout: NDArray[np.intp]  # whatever the kernels need to know of the orders
    reach: int = 0  # how far before sample n the kernels read x
    memory: int = 0  # how long the past stays in the filter, its feedback aside
    gradient_states: int = 0
    denominators: tuple[tuple[int, int], ...] = ()  # the first parameter and the order of each

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            STRUCTURES[cls.name] = cls

    @classmethod
    @abstractmethod
    def from_orders(cls, *orders: int) -> Self | None:
        """None if the numbers do not match `usage`."""

    @property
    @abstractmethod
    def fitness(self) -> Kernel: ...

    @property
    @abstractmethod
    def gradient(self) -> Kernel: ...

    @abstractmethod
    def output(self, parameters: Floats, x: Floats) -> Floats:
        """The response to `x` from rest, computed without the kernels."""

    @abstractmethod
    def rescaled(self, parameters: Floats, x_scale: float, d_scale: float) -> Floats:
        """The parameters that do to x·x_scale and d·d_scale what these do to x and d."""

    @abstractmethod
    def coefficients(self, parameters: Floats, delay: int = 0) -> dict[str, Any]:
        """The parameters under the names that users know, as plain lists and numbers.

        They include a `delay` of the input by that many samples.
        """

    def random_starts(self, rng: np.random.Generator, count: int) -> Floats:
        """Stable candidates, a row each, for signals of unit power."""
        return rng.uniform(-1, 1, (count, self.size))

    def estimates(self, x: Floats, d: Floats, warmup: int) -> list[Floats]:
        """Good stable candidates that need no search."""
        return []

    def solve(self, x: Floats, d: Floats, warmup: int) -> Floats | None:
        """The least-squares parameters, if there is a closed form."""
        return None

    def pole_radius(self, parameters: Floats) -> float:
        radii = (pole_radius(parameters[at : at + order]) for at, order in self.denominators)
        return max(radii, default=0.0)

    @cached_property
    def denominator_table(self) -> NDArray[np.intp]:
        return np.array(self.denominators, dtype=np.intp).reshape(-1, 2)


def require_size(size: int) -> int:
    if size > MOST_PARAMETERS:
        raise InputError(f"the model has more than {MOST_PARAMETERS} parameters: lower its orders")
    return size


def parse_model(model: Structure | str) -> Structure:
    """The structure that a text such as `iir:5,5` names."""
    return model if isinstance(model, Structure) else _parse(str(model))


@lru_cache(maxsize=64)
def _parse(text: str) -> Structure:
    name, _, numbers = (part.strip() for part in text.lower().partition(":"))
    if name not in STRUCTURES:
        known = "; ".join(kind.usage for _, kind in sorted(STRUCTURES.items()))
        raise InputError(f"unknown model {text!r}: choose from {known}")
    kind, structure = STRUCTURES[name], None
    if re.fullmatch(r"\d{1,9}(\s*,\s*\d{1,9})*", numbers):
        structure = kind.from_orders(*map(int, numbers.split(",")))
    if structure is None:
        raise InputError(f"cannot read the model {text!r}: write {kind.usage}")
    return structure
