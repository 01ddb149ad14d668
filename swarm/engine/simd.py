"""Arithmetic on `WIDTH` particles at once, one in each slot of a SIMD vector.

A population is an array with a row per parameter and a column per particle. `columns(array, i)`
views particles i to i + WIDTH − 1; indexing the view reads or writes one row as a vector.

The functions here are the definitions, in NumPy, and run as they stand (with checked indices)
under NUMBA_DISABLE_JIT=1. `instructions.py` gives each its compiled form.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH = 8
Floats = NDArray[np.float64]
Simd = Any  # WIDTH values; mixes with floats under + − * /


class Rows:
    """A run of vectors in memory."""

    def __init__(self, array: Floats) -> None:
        assert array.shape[1] == WIDTH
        self.array = array

    def __getitem__(self, row: int) -> Simd:
        assert row >= 0
        return self.array[row].copy()

    def __setitem__(self, row: int, value: Simd) -> None:
        assert row >= 0
        self.array[row] = value


def columns(array: Floats, first: int) -> Rows:
    return Rows(array[:, first : first + WIDTH])


def skip(rows: Rows, count: int) -> Rows:
    """The rows from `count` on."""
    return Rows(rows.array[count:])


def registers(count: int) -> Rows:
    """Uninitialised local rows. `count` must be a constant of the kernel."""
    return Rows(np.full((count, WIDTH), np.nan))


def load(array: Floats, first: int) -> Simd:
    return array[first : first + WIDTH].copy()


def store(array: Floats, first: int, value: Simd) -> None:
    array[first : first + WIDTH] = value


def splat(value: float) -> Simd:
    return np.full(WIDTH, float(value))


def sqrt(value: Simd) -> Simd:
    return np.sqrt(value)


def if_less(left: Simd, right: Simd, then: Simd, otherwise: Simd) -> Simd:
    """Slot by slot, `then if left < right else otherwise`; a NaN is never less."""
    return np.where(left < right, then, otherwise) + np.zeros(WIDTH)


def uniform(state: NDArray[np.uint64]) -> Simd:
    """Draws in [0, 1) from one xoshiro256+ generator (Blackman and Vigna) per slot."""
    drawn = state[0] + state[3]
    shifted = state[1] << 17
    state[2] ^= state[0]
    state[3] ^= state[1]
    state[1] ^= state[2]
    state[0] ^= state[3]
    state[2] ^= shifted
    state[3] = (state[3] << 45) | (state[3] >> 19)
    return (drawn >> 12) * 2.0**-52


def padded(count: int) -> int:
    """`count` rounded up to whole vectors."""
    return -(-count // WIDTH) * WIDTH


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = 1
    for length in shape:
        size *= length
    memory = np.zeros(size + 8)
    first = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[first : first + size].reshape(shape)
