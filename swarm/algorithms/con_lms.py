"""Congregational LMS: a population of LMS filters that share nothing."""

from dataclasses import dataclass

import numpy as np

from ..engine.compiler import helper, kernel
from ..engine.simd import WIDTH, Floats, columns, if_less, splat, sqrt
from ..engine.state import MOVE, Swarm
from .base import Algorithm


@helper
def descend(swarm: Swarm, column: int, mu: float, longest: float, share: float) -> None:
    """`share` of eq. 9's step for one vector of particles, cut to a length of `longest`."""
    position, descent = columns(swarm.position, column), columns(swarm.descent, column)
    squares = splat(0.0)
    for k in range(len(swarm.leader)):
        squares += descent[k] * descent[k]
    length = sqrt(squares)
    step = share * if_less(longest, mu * length, longest / length, mu)
    for k in range(len(swarm.leader)):
        position[k] += if_less(length, np.inf, step * descent[k], 0.0)


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    mu, longest_step = settings
    for column in range(0, len(swarm.fitness), WIDTH):
        descend(swarm, column, mu, longest_step, 1.0)


@dataclass(frozen=True)
class CongregationalLMS(Algorithm):
    name = "con-lms"
    label = "CON-LMS"
    move = _move
    uses_fitness = False
    uses_gradient = True

    mu: float = 0.01
    longest_step: float = 0.1  # an unstable filter's gradient has no bound
