"""Levenberg–Marquardt on a vector of starting points at once, inside the stable region.

It works on the QR factor of the Jacobian, built a few samples at a time. So memory does not grow
with the recording, and narrow-band filters, whose normal equations are singular, still converge.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from ..structures.base import GRADIENT
from .compiler import helper, kernel
from .instructions import INTEGER, MATRIX, REAL, VECTOR
from .lms_feed import STREAM, Stream
from .qr import BLOCK, absorb
from .simd import (
    WIDTH,
    Floats,
    Rows,
    Simd,
    columns,
    if_less,
    load,
    skip,
    splat,
    sqrt,
    store,
)
from .stability import PLACES, largest_reflection

PATIENCE = 3.0  # steps without a real gain, after which a start has converged
_HORIZON = 8.0  # a start that would not catch up in this many steps is not waited for


class Descent(NamedTuple):
    """Matrices have a column per start. A triangle is the R of [J e], square, row after row."""

    position: Floats
    trial: Floats
    triangle: Floats  # at `position`
    scratch: Floats  # another triangle
    column_size: Floats  # the largest norm that each column of J has had
    cost: Floats  # Σe² at `position`
    damping: Floats
    promised: Floats  # the gain that the linear model expects of `trial`
    idle: Floats
    pace: Floats  # the share of the cost that recent steps have shed, each


DESCENT = types.NamedTuple((*[MATRIX] * 5, *[VECTOR] * 5), Descent)


@helper
def _clear(array: Floats) -> None:
    for k in range(len(array)):
        for column in range(0, array.shape[1], WIDTH):
            columns(array, column)[k] = 0.0


@helper
def _linearise(gradient: Any, stream: Stream, position: Floats, triangle: Floats) -> Simd:
    """Fill `triangle`, and return Σe²."""
    x, d, layout, memory, rows, start, first, stop = stream
    size, cost = len(position), splat(0.0)
    _clear(memory)
    _clear(triangle)
    for n in range(start, first, BLOCK):
        gradient(position, 0, layout, x, n, min(n + BLOCK, first), memory, rows)
    for n in range(first, stop, BLOCK):
        count = min(BLOCK, stop - n)
        if count < BLOCK:
            _clear(rows)
        gradient(position, 0, layout, x, n, n + count, memory, rows)
        for i in range(count):
            sample = columns(rows, i * WIDTH)
            sample[size] = d[n + i] - sample[size]
            cost += sample[size] * sample[size]
        absorb(triangle, rows, 0)
    return cost


@helper
def _judge(descent: Descent, cost: Simd, tolerance: float) -> None:
    """Take the trials that are better, and adapt the damping to how well they kept promise."""
    size, old = len(descent.position), load(descent.cost, 0)
    position, triangle = columns(descent.position, 0), columns(descent.triangle, 0)
    for k in range(size):
        position[k] = if_less(cost, old, columns(descent.trial, 0)[k], position[k])
    for k in range(len(descent.triangle)):
        triangle[k] = if_less(cost, old, columns(descent.scratch, 0)[k], triangle[k])
    gain, worthwhile = old - cost, tolerance * if_less(cost, old, cost, old) + 1e-27
    ratio, idle = gain / load(descent.promised, 0), load(descent.idle, 0)
    # A tiny gain that was as promised means only that the damping is far too high.
    relief = if_less(gain, worthwhile, 1e-3, 0.2)
    change = if_less(0.7, ratio, relief, if_less(0.25, ratio, 0.7, 2.0))
    store(descent.damping, 0, load(descent.damping, 0) * if_less(cost, old, change, 6.0) + 1e-28)
    hopeless = if_less(load(descent.promised, 0), worthwhile, 1.0, 0.1)
    idle = if_less(worthwhile, gain, 0.0, idle + if_less(cost, old, 1.0, hopeless))
    store(descent.idle, 0, idle)
    store(
        descent.pace,
        0,
        0.6 * load(descent.pace, 0) + if_less(cost, old, 0.4 - 0.4 * cost / old, 0.0),
    )
    store(descent.cost, 0, if_less(cost, old, cost, old))


@kernel(types.none(DESCENT, MATRIX))
def _propose(descent: Descent, rows: Floats) -> None:
    """Solve the damped linear problem for the next trial."""
    size, side = len(descent.position), len(rows)
    triangle, damped = columns(descent.triangle, 0), columns(descent.scratch, 0)
    scale, step = columns(descent.column_size, 0), columns(descent.trial, 0)
    for k in range(side * side):
        damped[k] = triangle[k]
    for k in range(size):
        squares = splat(1e-20)
        for i in range(k + 1):
            squares += triangle[i * side + k] * triangle[i * side + k]
        scale[k] = if_less(scale[k], sqrt(squares), sqrt(squares), scale[k])
    for first in range(0, size, BLOCK):
        _clear(rows)
        for k in range(first, min(first + BLOCK, size)):
            columns(rows, (k - first) * WIDTH)[k] = sqrt(load(descent.damping, 0)) * scale[k]
        absorb(descent.scratch, rows, first)
    promised = splat(0.0)
    for k in range(size - 1, -1, -1):
        rest, left = damped[k * side + size], triangle[k * side + size]
        promised += left * left
        for j in range(k + 1, size):
            rest -= damped[k * side + j] * step[j]
            left -= triangle[k * side + j] * step[j]
        step[k] = rest / damped[k * side + k]
        left -= triangle[k * side + k] * step[k]
        promised -= left * left
    store(descent.promised, 0, promised)
    for k in range(size):
        step[k] += columns(descent.position, 0)[k]


@helper
def _pull_poles_in(a: Rows, order: int, work: Rows) -> Simd:
    """Shrink unstable denominators until they are stable. Returns +inf where none is, else 0."""
    margin = 1e-6
    while True:
        largest = largest_reflection(a, order, work)
        worst = 0.0
        for column in range(WIDTH):
            worst = max(worst, largest[column])
        if worst < 1.0 or margin > 0.5:
            return if_less(largest, 1.0, 0.0, np.inf)
        ratio, shrink = if_less(largest, 1.0, 1.0, 1.0 - margin), splat(1.0)
        for k in range(order):
            shrink *= ratio
            a[k] *= shrink
        margin *= 3.0


_OUTCOME = types.Tuple((INTEGER, types.boolean))


@kernel(_OUTCOME(types.FunctionType(GRADIENT), STREAM, DESCENT, PLACES, INTEGER, REAL))
def iterate(
    gradient: Any,
    stream: Stream,
    descent: Descent,
    denominators: NDArray[np.intp],
    steps: int,
    tolerance: float,
) -> tuple[int, bool]:
    """Step until the best start has converged and none is catching up, or `steps` are spent.

    Returns the steps taken, and whether they converged.
    """
    for step in range(steps):
        penalty = splat(0.0)
        for i in range(len(denominators)):
            a = skip(columns(descent.trial, 0), denominators[i, 0])
            penalty += _pull_poles_in(a, denominators[i, 1], columns(descent.scratch, 0))
        cost = penalty + _linearise(gradient, stream, descent.trial, descent.scratch)
        _judge(descent, cost, tolerance)
        _propose(descent, stream.rows)
        best = 0
        for column in range(WIDTH):
            if descent.cost[column] < descent.cost[best]:
                best = column
        busy = False
        for column in range(WIDTH):
            gap = 1.0 - descent.cost[best] / descent.cost[column]
            if descent.idle[column] < PATIENCE and not _HORIZON * descent.pace[column] < gap:
                busy = True
        if not busy:
            return step + 1, True
    return steps, False
