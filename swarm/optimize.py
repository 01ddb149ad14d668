"""`minimize`: the swarm algorithms on any Python function, in SciPy's conventions."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from ..common.errors import InputError
from .algorithms import Algorithm, make_algorithm
from .engine.simd import Floats
from .engine.state import Swarm, new_swarm, remember
from .objective import Box, Objective, point_mapper


def minimize(
    fun: Callable[..., Any],
    bounds: Any,
    args: tuple[Any, ...] = (),
    *,
    method: str | Algorithm = "mpso",
    options: Mapping[str, Any] | None = None,
    maxiter: int = 1000,
    population: int = 50,
    x0: ArrayLike | None = None,
    jac: Callable[..., Any] | None = None,
    integrality: ArrayLike | None = None,
    polish: bool = True,
    rng: Any = None,
    callback: Callable[..., Any] | None = None,
    vectorized: bool = False,
    workers: int | Callable[..., Any] = 1,
) -> optimize.OptimizeResult:
    """Search the box `bounds` for the lowest `fun(x, *args)`. NaN and ±inf never win.

    bounds: (low, high) for each variable, or a `scipy.optimize.Bounds`. No point leaves them.
    method, options: `mpso`, `pso`, `ga`, `sa` or, with `jac`, `pso-lms`, `con-lms` or `lms`; and
        that algorithm's settings. Distances in them are in half-widths of the box.
    maxiter, population: the epochs, and the particles that are evaluated in each. Single LMS
        goes on from the fittest of the first population.
    x0: a point, or rows of points, to put in the first population.
    jac: `jac(x, *args)`, the gradient at one point.
    integrality: which variables take whole values only.
    polish: finish with L-BFGS-B from the best point, as `differential_evolution` does.
    rng: a seed or a `numpy.random.Generator`. It fixes the result, whatever `workers` is.
    callback: `callback(intermediate_result)` or `callback(xk)` after each epoch; it stops the
        search by raising `StopIteration` or returning True.
    vectorized: `fun` takes an array of shape (variables, points) and returns (points,).
    workers: processes (−1 for all cores; `fun` must pickle), or a map-like callable.
    """
    algorithm = make_algorithm(method, options)
    box = Box(bounds, integrality)
    generator = np.random.default_rng(rng)
    count = population
    if min(maxiter, count) < 1:
        raise InputError("maxiter and population must be at least 1")
    algorithm.check_population(count)
    if algorithm.uses_gradient and not callable(jac):
        raise InputError(f"{algorithm.name} follows the gradient: pass it as the function jac")
    if vectorized and workers != 1:
        raise InputError("a vectorized function gets all points in one call: leave workers at 1")
    args = args if isinstance(args, tuple) else (args,)
    start, points = box.first_population(generator, count, x0)
    settings, stopped, epoch = algorithm.settings, False, 0
    report = _reporter(callback)
    with point_mapper(workers, count) as mapper:
        objective = Objective(fun, jac, args, vectorized, mapper)
        values = objective(points)
        scale = _typical_change(values)
        if algorithm.solitary:
            count, fittest = 1, [values.argmin()]
            start, points, values = start[fittest], points[fittest], values[fittest]
        swarm = new_swarm(start, generator, scale)
        for epoch in range(1, maxiter + 1):
            swarm.fitness[:count] = values
            remember(swarm, False)
            stopped = report is not None and report(_result(objective, points, values, epoch))
            if stopped or epoch == maxiter:
                break
            if algorithm.uses_gradient:
                # Eq. 9 steps along e·∇y, which is minus half the gradient of e².
                slopes = objective.gradients(points) * box.half_width
                swarm.descent[:, :count] = -0.5 * slopes.T / swarm.fitness_scale
            algorithm.move(swarm, settings, (epoch - 1) / maxiter)
            _stop_at_walls(swarm)
            points = box.to_points(swarm.position[:, :count].T)
            values = objective(points)
        found = objective.best_value < np.inf
        if polish and found and not stopped:
            _polish(objective, box)
    result = _result(objective, points, values, epoch)
    result.success = bool(found and not stopped)
    if not found:
        result.status, result.message = 2, "The function was not finite at any point tried."
    elif stopped:
        result.status, result.message = 1, "The callback stopped the search."
    else:
        result.status, result.message = 0, f"Finished {epoch} epochs."
    return result


def _typical_change(values: Floats) -> float:
    """A scale for the fitness, so that the search is the same for f and for 1e9·f + 7."""
    finite = values[np.isfinite(values)]
    rises = finite - finite.min(initial=np.inf)
    rises = rises[(rises > 0) & (rises < np.inf)]
    return float(np.median(rises)) if len(rises) else 1.0


def _stop_at_walls(swarm: Swarm) -> None:
    swarm.velocity[np.abs(swarm.position) > 1] = 0.0
    np.clip(swarm.position, -1.0, 1.0, out=swarm.position)


def _result(
    objective: Objective, points: Floats, values: Floats, epoch: int
) -> optimize.OptimizeResult:
    return optimize.OptimizeResult(
        x=objective.best_point.copy(),
        fun=objective.best_value,
        nit=epoch,
        nfev=objective.evaluations,
        njev=objective.gradient_evaluations,
        population=points.copy(),
        population_energies=values.copy(),
    )


def _reporter(callback: Callable[..., Any] | None) -> Callable[[Any], bool] | None:
    """As in SciPy, the name of the callback's parameter says what it wants."""
    if callback is None:
        return None
    wants_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def report(result: Any) -> bool:
        try:
            return bool(
                callback(intermediate_result=result) if wants_result else callback(result.x)
            )
        except StopIteration:
            return True

    return report


def _polish(objective: Objective, box: Box) -> None:
    """Descend in the continuous variables. `objective` keeps a point only if it is better."""
    free = ~box.integral & (box.half_width > 0)
    if not free.any():
        return
    point, origin = objective.best_point.copy(), objective.best_value
    unit = box.to_units(point)
    scale = abs(origin) or 1.0

    def relative(free_units: Floats) -> float:
        if not np.isfinite(free_units).all():
            return 1.0
        unit[free] = free_units
        point[free] = box.to_points(unit)[free]
        value = objective(point[None])[0]
        # Where the function is not finite, a wall turns the line search back.
        return (value - origin) / scale if value < np.inf else 1.0

    walls = optimize.Bounds(-1.0, 1.0)
    limits = {"maxiter": 200, "ftol": 1e-13, "gtol": 1e-10}
    optimize.minimize(relative, unit[free], method="L-BFGS-B", bounds=walls, options=limits)
