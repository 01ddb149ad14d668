"""Gates on machine words, in which each of the 64 bits is a simulation of its own."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import ArrayLike, NDArray

from ..cells.logic import PINS, Gate, truth_table

Words = NDArray[np.uint64]

SIMULATIONS = 64
ALL = np.uint64(2**SIMULATIONS - 1)


def pack(values: ArrayLike, bits: int) -> Words:
    """Integers of shape (rows, simulations) to words of shape (rows, bits). Columns repeat."""
    values = np.asarray(values).astype(np.int64)
    values = values[:, np.arange(SIMULATIONS) % values.shape[1]]
    planes = [np.packbits(values >> bit & 1, axis=1, bitorder="little") for bit in range(bits)]
    return np.ascontiguousarray(np.concatenate(planes, axis=1)).view("<u8")


def unpack(words: Words, *, signed: bool = False) -> NDArray[np.int64]:
    """The reverse of `pack`, for up to 63 bits."""
    rows, bits = words.shape
    planes = np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=1, bitorder="little")
    weights = 1 << np.arange(bits, dtype=np.int64)
    if signed:
        weights[-1] *= -1
    return np.einsum("rbl,b->rl", planes.reshape(rows, bits, SIMULATIONS), weights)


def _count_ones(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


ones: Any = intrinsic(_count_ones)
"""How many bits of a word are set, in one instruction."""


def _terms(gate: Gate) -> list[np.uint64]:
    """The gate as an exclusive-or of 1, A, B, AB, C, AC, BC and ABC: a mask for each."""
    table = truth_table(gate.function, PINS)
    odd = [sum(table >> row & 1 for row in range(8) if row & n == row) % 2 for n in range(8)]
    return [ALL * np.uint64(present) for present in odd]


_TERMS = np.array([_terms(gate) for gate in Gate])


@njit(cache=True, nogil=True)
def gate_terms(kind: int) -> tuple[Any, Any]:
    """The masks without C and with it. They let one loop with no branch serve every gate."""
    t = _TERMS[kind]
    return (t[0], t[1], t[2], t[3]), (t[4], t[5], t[6], t[7])


@njit(cache=True, nogil=True)
def of_two(masks: Any, a: Any, b: Any) -> Any:
    return masks[0] ^ (a & masks[1]) ^ (b & (masks[2] ^ (a & masks[3])))


@njit(cache=True, nogil=True)
def of_three(masks: Any, a: Any, b: Any, c: Any) -> Any:
    return of_two(masks[0], a, b) ^ (c & of_two(masks[1], a, b))


@njit(cache=True, nogil=True)
def transpose(rows: Words, simulations: int) -> Words:
    """Up to 64 rows to one for each simulation: bit r of result[s, n] is bit s of rows[r, n]."""
    count, nets = rows.shape
    square = np.zeros((SIMULATIONS, nets), np.uint64)
    for row in range(count):
        for net in range(nets):
            square[row, net] = rows[row, net]
    # Swap the off-diagonal quarters of ever smaller squares.
    size, mask = 32, np.uint64(2**32 - 1)
    while size:
        shift = np.uint64(size)
        for row in range(SIMULATIONS):
            if not row & size:
                upper, lower = square[row], square[row + size]
                for net in range(nets):
                    swapped = (upper[net] >> shift ^ lower[net]) & mask
                    upper[net] ^= swapped << shift
                    lower[net] ^= swapped
        size //= 2
        mask ^= mask << np.uint64(size)
    return square[:simulations]
