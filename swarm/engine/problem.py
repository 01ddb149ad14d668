"""A structure with the recordings it must fit, laid out for the kernels."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...common.errors import InputError
from ..structures import Structure, parse_model
from .simd import WIDTH, Floats, aligned
from .stability import disqualify_unstable
from .state import as_columns


class Problem:
    """Fitness is the mean of (d − y)² over `window` samples, after `warmup` unscored ones.

    The filter starts each window at rest. By default the window takes all the samples; with
    `slide` it moves on by that many every epoch, and returns to the start at the end of the data.
    With `stable_only`, unstable candidates score +inf.
    """

    def __init__(
        self,
        structure: Structure | str,
        x: ArrayLike,
        d: ArrayLike,
        *,
        warmup: int = 0,
        window: int | None = None,
        slide: int = 0,
        stable_only: bool = False,
    ) -> None:
        self.structure = parse_model(structure)
        x, d = np.asarray(x, dtype=float), np.asarray(d, dtype=float)
        if x.ndim != 1 or x.shape != d.shape:
            raise InputError(f"x and d must be 1-D and equally long, not {x.shape} and {d.shape}")
        self.samples = len(x)
        self.warmup = int(warmup)
        self.window = self.samples - self.warmup if window is None else int(window)
        self.slide = int(slide)
        if min(warmup, slide) < 0 or not 0 < self.window <= self.samples - self.warmup:
            raise InputError(
                f"{self.samples} samples do not hold a warm-up of {warmup} and a window of "
                f"{self.window} that slides by {slide}"
            )
        self.stable_only = stable_only
        # Zeros at both ends let kernels read the past, and whole vectors, with no test.
        self.origin = self.structure.reach
        self.x, self.d = np.zeros((2, self.origin + self.samples + WIDTH))
        self.x[self.origin : -WIDTH], self.d[self.origin : -WIDTH] = x, d

    @cached_property
    def guarded(self) -> np.ndarray:
        """The denominators that must be stable."""
        return self.structure.denominator_table[: None if self.stable_only else 0]

    def fitness(self, population: ArrayLike) -> Floats:
        """The fitness over the first window of each row of parameters."""
        population = self.checked(population)
        position = as_columns(population)
        fitness = np.empty(position.shape[1])
        self.score(position, fitness)
        return fitness[: len(population)]

    def score(self, position: Floats, fitness: Floats) -> None:
        """`fitness` for a population that is already in columns."""
        first = self.origin + self.warmup
        span = (self.origin, first, first + self.window)
        self.structure.fitness(position, self.structure.layout, self.x, self.d, *span, fitness)
        if len(self.guarded):
            disqualify_unstable(position, self.guarded, aligned(len(position), WIDTH), fitness)

    def gradient(self, parameters: ArrayLike) -> tuple[Floats, Floats]:
        """The output y at every sample, and ∂y/∂parameters with a row per sample."""
        structure = self.structure
        position = as_columns(self.checked(parameters)[:1])
        state = aligned(structure.gradient_states, WIDTH)
        rows = aligned(structure.size + 1, self.samples * WIDTH)
        span = (self.origin, self.origin + self.samples)
        structure.gradient(position, 0, structure.layout, self.x, *span, state, rows)
        return rows[-1, ::WIDTH].copy(), rows[:-1, ::WIDTH].T.copy()

    def checked(self, population: ArrayLike) -> Floats:
        population = np.atleast_2d(np.asarray(population, dtype=float))
        if (
            population.ndim != 2
            or population.shape[1] != self.structure.size
            or not population.size
        ):
            raise InputError(
                f"{self.structure} needs rows of {self.structure.size} parameters, not an array "
                f"of shape {population.shape}"
            )
        return population
