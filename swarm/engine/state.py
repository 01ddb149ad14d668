"""A population between two epochs: all that an algorithm sees."""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from .compiler import helper, kernel
from .instructions import GENERATOR, INTEGER, MATRIX, REAL, VECTOR
from .simd import WIDTH, Floats, Simd, aligned, columns, if_less, load, padded, store, uniform

LEADER_FITNESS, LEADER_IS_NEW = 0, 1  # places in `Swarm.status`


class Swarm(NamedTuple):
    """Matrices have a row per parameter and a column per particle; lower fitness is better.

    Columns from `particles` on only fill the last vector: they never lead and never breed.
    """

    position: Floats
    fitness: Floats
    best: Floats  # the paper's pbest
    best_fitness: Floats
    leader: Floats  # the paper's gbest
    status: Floats
    velocity: Floats
    descent: Floats  # e·∇y of eq. 9, for algorithms that use the gradient
    notes: Floats  # the algorithm's own number for each particle
    generator: NDArray[np.uint64]
    particles: int
    fitness_scale: float  # the size of a change in fitness that counts as large


_FIELDS = (MATRIX, VECTOR, MATRIX, VECTOR, VECTOR, VECTOR, MATRIX, MATRIX, VECTOR, GENERATOR)
SWARM = types.NamedTuple((*_FIELDS, INTEGER, REAL), Swarm)
MOVE = types.none(SWARM, VECTOR, REAL)


def as_columns(population: Floats) -> Floats:
    """A row per particle in, whole vectors of columns out; copies fill the last vector."""
    count, size = population.shape
    position = aligned(size, padded(count))
    position[:, :count] = population.T
    position[:, count:] = population[0, :, None]
    return position


def new_swarm(population: Floats, rng: np.random.Generator, fitness_scale: float = 1.0) -> Swarm:
    """A swarm at rest, from a row per particle."""
    position = as_columns(population)
    size, width = position.shape
    return Swarm(
        position=position,
        fitness=np.full(width, np.inf),
        best=as_columns(population),
        best_fitness=np.full(width, np.inf),
        leader=position[:, 0].copy(),
        status=np.array([np.inf, 0.0]),
        velocity=aligned(size, width),
        descent=aligned(size, width),
        notes=np.zeros(width),
        generator=rng.integers(1, 2**64, (4, WIDTH), dtype=np.uint64),
        particles=len(population),
        fitness_scale=float(fitness_scale),
    )


@kernel(types.none(SWARM, types.boolean))
def remember(swarm: Swarm, window_moved: bool) -> None:
    """Take in `fitness`: update pbest and gbest. What is not finite counts as +inf."""
    size, width = swarm.position.shape
    for first in range(0, width, WIDTH):
        new, old = load(swarm.fitness, first), load(swarm.best_fitness, first)
        new = if_less(abs(new), np.inf, new, np.inf)
        store(swarm.fitness, first, new)
        store(swarm.best_fitness, first, if_less(new, old, new, old))
        position, best = columns(swarm.position, first), columns(swarm.best, first)
        for k in range(size):
            best[k] = if_less(new, old, position[k], best[k])
    winner, record = -1, np.inf if window_moved else swarm.status[LEADER_FITNESS]
    for i in range(swarm.particles):
        if swarm.best_fitness[i] < record:
            winner, record = i, swarm.best_fitness[i]
    swarm.status[LEADER_FITNESS] = record
    swarm.status[LEADER_IS_NEW] = 0.0
    if winner >= 0:
        for k in range(size):
            if swarm.leader[k] != swarm.best[k, winner]:
                swarm.status[LEADER_IS_NEW] = 1.0
            swarm.leader[k] = swarm.best[k, winner]


@helper
def bell(generator: NDArray[np.uint64]) -> Simd:
    """Nearly Gaussian draws of zero mean and unit variance: the sum of three uniform ones."""
    return 2.0 * (uniform(generator) + uniform(generator) + uniform(generator)) - 3.0
