"""A running QR factorisation in each SIMD slot: rows are folded into a triangle as they come."""

import numpy as np
from numba import types
from scipy.linalg import lapack

from .compiler import kernel
from .instructions import INTEGER, MATRIX
from .simd import WIDTH, Floats, aligned, columns, if_less, registers, sqrt

BLOCK = 12  # rows that join the triangle together


@kernel(types.none(MATRIX, MATRIX, INTEGER))
def absorb(triangle: Floats, rows: Floats, first_column: int) -> None:
    """Householder reflections fold BLOCK rows, zero before `first_column`, into the triangle."""
    side = len(rows)
    factor, block, pivot = columns(triangle, 0), columns(rows, 0), registers(BLOCK)
    for k in range(first_column, side - 1):
        diagonal = factor[k * side + k]
        squares = diagonal * diagonal + 1e-280
        for i in range(BLOCK):
            pivot[i] = columns(rows, i * WIDTH)[k]
            squares += pivot[i] * pivot[i]
        norm = if_less(diagonal, 0.0, sqrt(squares), -sqrt(squares))
        head = diagonal - norm
        weight = 1.0 / (norm * head)
        factor[k * side + k] = norm
        for j in range(k + 1, side):
            even, odd = head * factor[k * side + j], pivot[0] * block[j]
            for i in range(1, BLOCK):
                even, odd = odd, even + pivot[i] * columns(rows, i * WIDTH)[j]
            amount = (even + odd) * weight
            factor[k * side + j] += amount * head
            for i in range(BLOCK):
                columns(rows, i * WIDTH)[j] += amount * pivot[i]


def solve_tall(augmented: Floats) -> Floats:
    """The least-squares weights of all rows but the last, as a fit to the last.

    LAPACK alone spreads a tall problem over threads, which on a busy machine is many times slower
    than one. So each slot first condenses a share of the samples.
    """
    side, samples = augmented.shape
    triangles, rows = aligned(side * side, WIDTH), aligned(side, BLOCK * WIDTH)
    for first in range(0, samples, BLOCK * WIDTH):
        count = min(BLOCK * WIDTH, samples - first)
        rows[:, :count], rows[:, count:] = augmented[:, first : first + count], 0.0
        absorb(triangles, rows, 0)
    short = triangles.T.reshape(-1, side)
    pivots = np.zeros(side - 1, np.int32)
    return lapack.dgelsy(short[:, :-1], short[:, -1], pivots, 1e-15, 64 * side)[1][: side - 1]
