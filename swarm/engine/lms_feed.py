"""Gives gradient algorithms e·∇y (eq. 9) for one sample at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from ..structures.base import GRADIENT, LAYOUT
from .compiler import kernel
from .instructions import INTEGER, MATRIX, VECTOR
from .simd import WIDTH, Floats, columns, if_less

# A particle whose error passes this has diverged: its filter restarts from rest.
_DIVERGED = 1e6


class Stream(NamedTuple):
    """The samples from `first` to `stop`, round and round, each lap after a warm-up."""

    x: Floats
    d: Floats
    layout: NDArray[np.intp]
    state: Floats  # each particle's memory for the recursions of eq. 6
    rows: Floats  # scratch for one sample's gradient and output
    start: int
    first: int
    stop: int


STREAM = types.NamedTuple((VECTOR, VECTOR, LAYOUT, MATRIX, MATRIX, *[INTEGER] * 3), Stream)
FEED = types.none(types.FunctionType(GRADIENT), STREAM, INTEGER, MATRIX, MATRIX)


@kernel(FEED)
def feed(gradient: Any, stream: Stream, tick: int, position: Floats, descent: Floats) -> None:
    x, d, layout, memory, rows, start, first, stop = stream
    size, width = position.shape
    n = first + tick % (stop - first)
    for column in range(0, width, WIDTH):
        state = columns(memory, column)
        if n == first:
            for k in range(len(memory)):
                state[k] = 0.0
        for m in range(start if n == first else n, n + 1):
            gradient(position, column, layout, x, m, m + 1, memory, rows)
        slope, out = columns(rows, 0), columns(descent, column)
        error = d[n] - slope[size]
        for k in range(size):
            out[k] = if_less(abs(error), _DIVERGED, error * slope[k], 0.0)
        for k in range(len(memory)):
            state[k] = if_less(abs(error), _DIVERGED, state[k], 0.0)
