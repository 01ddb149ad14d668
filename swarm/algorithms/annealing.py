"""Simulated annealing, as a baseline: an independent Metropolis chain from each particle."""

import math
from dataclasses import dataclass

from ..engine.compiler import kernel
from ..engine.simd import WIDTH, Floats, columns, uniform
from ..engine.state import MOVE, Swarm, bell
from .base import Algorithm, geometric


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    hot, cold, first, last = settings
    temperature = swarm.fitness_scale * geometric(hot, cold, progress)
    sigma = geometric(first, last, progress)
    # A chain's state is kept as its pbest, so steps downhill have been taken already.
    for i in range(swarm.particles):
        rise = swarm.fitness[i] - swarm.best_fitness[i]
        if math.isnan(rise) or uniform(swarm.generator)[0] < math.exp(-rise / temperature):
            swarm.best_fitness[i] = swarm.fitness[i]
            for k in range(len(swarm.leader)):
                swarm.best[k, i] = swarm.position[k, i]
    for column in range(0, len(swarm.fitness), WIDTH):
        position, chain = columns(swarm.position, column), columns(swarm.best, column)
        for k in range(len(swarm.leader)):
            position[k] = chain[k] + sigma * bell(swarm.generator)


@dataclass(frozen=True)
class Annealing(Algorithm):
    name = "sa"
    label = "SA"
    move = _move
    uses_personal_best = True

    temperature: float = 0.1
    final_temperature: float = 1e-6
    sigma: float = 0.2
    final_sigma: float = 1e-3
