"""The PSO-LMS hybrid: eq. 10, handing over smoothly from the swarm to LMS."""

import math
from dataclasses import dataclass

from ..engine.compiler import kernel
from ..engine.simd import WIDTH, Floats, splat
from ..engine.state import MOVE, Swarm
from .con_lms import descend
from .pso import PSO, fly


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    inertia, acc1, acc2, mu, longest_step, handover, transition = settings
    c2 = 1.0 / (1.0 + math.exp((handover - progress) / transition))
    for column in range(0, len(swarm.fitness), WIDTH):
        fly(swarm, column, splat(inertia), acc1, acc2, 1.0 - c2)
        descend(swarm, column, mu, longest_step, c2)


@dataclass(frozen=True)
class PSOLMS(PSO):
    name = "pso-lms"
    label = "PSO-LMS"
    move = _move
    uses_gradient = True

    mu: float = 0.01
    longest_step: float = 0.1
    handover: float = 0.1  # the share of the run after which LMS weighs as much as PSO
    transition: float = 0.02  # the time constant of that change, as a share of the run

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.transition > 0, "transition must be above 0")
