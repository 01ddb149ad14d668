"""Runs any algorithm on any structure, with the whole loop compiled."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import ArrayLike, NDArray

from ...common.errors import InputError
from ..algorithms import Algorithm, make_algorithm
from ..structures.base import FITNESS, GRADIENT
from .compiler import kernel
from .instructions import INTEGER, MATRIX, VECTOR
from .lms_feed import STREAM, Stream, feed
from .problem import Problem
from .simd import WIDTH, Floats, aligned
from .stability import PLACES, disqualify_unstable
from .state import LEADER_FITNESS, MOVE, SWARM, Swarm, new_swarm, remember

# Multiplications between two returns to Python, where Ctrl-C can act: about a tenth of a second.
_WORK_PER_CALL = 10**9


@dataclass(frozen=True)
class Run:
    parameters: Floats  # gbest
    fitness: float
    curve: Floats  # gbest's fitness after each epoch
    positions: Floats  # where the particles ended, a row each
    personal_bests: Floats
    evaluations: int  # of one candidate over one window
    gradient_evaluations: int  # of one candidate at one sample


class _Plan(NamedTuple):
    window: int
    slide: int
    gradient_steps: int  # per epoch; 0 for algorithms that use none
    rescore: int  # whether pbest is scored again on a window that has moved


_PLAN = types.NamedUniTuple(INTEGER, 4, _Plan)
_FUNCTIONS = [types.FunctionType(signature) for signature in (MOVE, FITNESS, GRADIENT)]


@kernel(
    types.none(*_FUNCTIONS, SWARM, VECTOR, STREAM, _PLAN, PLACES, MATRIX, VECTOR, *[INTEGER] * 2)
)
def _epochs(
    move: Any,
    fitness: Any,
    gradient: Any,
    swarm: Swarm,
    settings: Floats,
    stream: Stream,
    plan: _Plan,
    guarded: NDArray[np.intp],
    work: Floats,
    curve: Floats,
    first_epoch: int,
    stop_epoch: int,
) -> None:
    places = stream.stop - stream.first - plan.window + 1
    for epoch in range(first_epoch, stop_epoch):
        shift = epoch * plan.slide % places
        start, first = stream.start + shift, stream.first + shift
        window = (stream.layout, stream.x, stream.d, start, first, first + plan.window)
        if plan.slide and epoch:
            # Scores from another window are not comparable: a lucky one would lead for ever.
            if plan.rescore:
                fitness(swarm.best, *window, swarm.best_fitness)
                disqualify_unstable(swarm.best, guarded, work, swarm.best_fitness)
            for i in range(len(swarm.best_fitness)):
                if not (plan.rescore and swarm.best_fitness[i] < np.inf):
                    swarm.best_fitness[i] = np.inf
        fitness(swarm.position, *window, swarm.fitness)
        disqualify_unstable(swarm.position, guarded, work, swarm.fitness)
        remember(swarm, plan.slide > 0)
        curve[epoch] = swarm.status[LEADER_FITNESS]
        if epoch + 1 == len(curve):
            break
        for step in range(max(plan.gradient_steps, 1)):
            if plan.gradient_steps:
                tick = epoch * plan.gradient_steps + step
                feed(gradient, stream, tick, swarm.position, swarm.descent)
            move(swarm, settings, epoch / len(curve))


@kernel(GRADIENT)
def _no_gradient(
    position: Any, column: int, layout: Any, x: Any, start: int, stop: int, state: Any, rows: Any
) -> None:
    """Stands in, so that a run without gradients does not wait for them to compile."""


def search(
    problem: Problem,
    algorithm: Algorithm | str,
    population: ArrayLike,
    *,
    epochs: int = 1000,
    lms_samples: int = 1,
    rng: Any = None,
    cancelled: threading.Event | None = None,
) -> Run:
    """Evolve `population`, a row of parameters per particle, for `epochs` evaluations of each.

    LMS and congregational LMS adapt on `lms_samples` samples between evaluations. Single LMS
    starts from the fittest particle. The GIL is released, so threads run searches side by side.
    """
    algorithm = make_algorithm(algorithm)
    population = problem.checked(population)
    if min(epochs, lms_samples) < 1:
        raise InputError("epochs and lms_samples must be at least 1")
    algorithm.check_population(len(population))
    evaluations = 0
    if algorithm.solitary:
        evaluations = len(population)
        scores = np.nan_to_num(problem.fitness(population), nan=np.inf)
        population = population[None, scores.argmin()]
    structure = problem.structure
    swarm = new_swarm(population, np.random.default_rng(rng))
    size, width = swarm.position.shape
    stream = Stream(
        problem.x,
        problem.d,
        structure.layout,
        aligned(structure.gradient_states, width),
        aligned(size + 1, WIDTH),
        problem.origin,
        problem.origin + problem.warmup,
        problem.origin + (problem.samples if problem.slide else problem.warmup + problem.window),
    )
    steps = int(algorithm.uses_gradient) if algorithm.uses_fitness else int(lms_samples)
    rescore = bool(problem.slide) and algorithm.uses_personal_best
    plan = _Plan(problem.window, problem.slide, steps, int(rescore))
    kernels = (algorithm.move, structure.fitness, structure.gradient if steps else _no_gradient)
    curve = np.full(epochs, np.inf)
    arguments = (swarm, algorithm.settings, stream, plan, problem.guarded, aligned(size, WIDTH))
    stride = max(1, _WORK_PER_CALL // (size * width * (problem.window + 10 * steps)))
    for epoch in range(0, epochs, stride):
        if cancelled is not None and cancelled.is_set():
            raise KeyboardInterrupt
        span = (epoch, min(epoch + stride, epochs))
        _epochs(*(k.pointer for k in kernels), *arguments, curve, *span)
    count = swarm.particles
    return Run(
        parameters=swarm.leader,
        fitness=float(curve[-1]),
        curve=curve,
        positions=swarm.position.T[:count].copy(),
        personal_bests=swarm.best.T[:count].copy(),
        evaluations=evaluations + count * (epochs + rescore * (epochs - 1)),
        gradient_evaluations=count * steps * (epochs - 1),
    )
