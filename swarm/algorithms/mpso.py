"""Modified PSO: mutation, re-randomisation and adaptive inertia, each switchable."""

import math
from dataclasses import dataclass

from ..engine.compiler import helper, kernel
from ..engine.simd import WIDTH, Floats, columns, if_less, load, splat, uniform
from ..engine.state import LEADER_IS_NEW, MOVE, Swarm, bell
from .base import geometric
from .pso import PSO, fly


@helper
def _scatter_about_leader(swarm: Swarm, column: int, share: float) -> None:
    """Redraw some particles on any side of gbest, no farther from it than they were."""
    position, velocity = columns(swarm.position, column), columns(swarm.velocity, column)
    ticket = uniform(swarm.generator)
    for k in range(len(swarm.leader)):
        offset = (position[k] - swarm.leader[k]) * (2.0 * uniform(swarm.generator) - 1.0)
        position[k] = if_less(ticket, share, swarm.leader[k] + offset, position[k])
        velocity[k] = if_less(ticket, share, 0.0, velocity[k])


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    inertia, acc1, acc2, mutate, rerandomise, adaptive, first, last, share, slope = settings
    if adaptive:
        # `notes` comes in with the last epoch's fitness, and holds the inertia meanwhile.
        for i in range(swarm.particles):
            gain = (swarm.notes[i] - swarm.fitness[i]) / (slope * swarm.fitness_scale)
            swarm.notes[i] = 0.5 if math.isnan(gain) else 1.0 / (1.0 + math.exp(-gain))
    sigma = geometric(first, last, progress)
    for column in range(0, len(swarm.fitness), WIDTH):
        fly(
            swarm,
            column,
            load(swarm.notes, column) if adaptive else splat(inertia),
            acc1,
            acc2,
            1.0,
        )
        if rerandomise and swarm.status[LEADER_IS_NEW]:
            _scatter_about_leader(swarm, column, share)
        if mutate:
            position = columns(swarm.position, column)
            for k in range(len(swarm.leader)):
                position[k] += sigma * bell(swarm.generator)
    for i in range(swarm.particles):
        swarm.notes[i] = swarm.fitness[i]


@dataclass(frozen=True)
class MPSO(PSO):
    name = "mpso"
    label = "MPSO"
    move = _move

    mutation: bool = True
    rerandomisation: bool = True
    adaptive_inertia: bool = True
    sigma: float = 0.03
    final_sigma: float = 3e-4
    rerandomised_share: float = 0.1
    inertia_slope: float = 1.0  # the paper's S

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.rerandomised_share <= 1, "rerandomised_share must be at most 1")
        self.require(self.inertia_slope > 0, "inertia_slope must be above 0")
