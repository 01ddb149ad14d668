"""Particle swarm optimisation: eqs. 7 and 8."""

from dataclasses import dataclass

from ..engine.compiler import helper, kernel
from ..engine.simd import WIDTH, Floats, Simd, columns, splat, uniform
from ..engine.state import MOVE, Swarm
from .base import Algorithm


@helper
def fly(swarm: Swarm, column: int, inertia: Simd, social: float, own: float, share: float) -> None:
    """Eq. 7 for one vector of particles, then eq. 8 with `share` of the velocity."""
    position, velocity = columns(swarm.position, column), columns(swarm.velocity, column)
    best, leader, generator = columns(swarm.best, column), swarm.leader, swarm.generator
    for k in range(len(leader)):
        here = position[k]
        speed = inertia * velocity[k] + social * uniform(generator) * (leader[k] - here)
        speed += own * uniform(generator) * (best[k] - here)
        velocity[k] = speed
        position[k] = here + share * speed


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    inertia, acc1, acc2 = settings
    for column in range(0, len(swarm.fitness), WIDTH):
        fly(swarm, column, splat(inertia), acc1, acc2, 1.0)


@dataclass(frozen=True)
class PSO(Algorithm):
    name = "pso"
    label = "PSO"
    move = _move
    uses_personal_best = True

    inertia: float = 0.5
    acc1: float = 1.2  # towards gbest
    acc2: float = 1.2  # towards pbest
