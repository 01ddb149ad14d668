"""The operations of docs/arithmetic.md. Each takes an integer or an array of them."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]


def cut(value: Any, bits: int) -> Any:
    """value / 2^bits, rounded down. Negative `bits` scale up, exactly."""
    return value >> bits if bits >= 0 else value << -bits


def exactly(value: int, bits: int) -> Fraction:
    """value / 2^bits. Python's `round` takes it to the nearest, with ties to even."""
    return int(value) / Fraction(2) ** int(bits)


def round_half_up(value: Any, bits: int) -> Any:
    return (cut(value, bits - 1) + 1) >> 1


def round_half_even(value: Any, bits: int) -> Any:
    if bits <= 0:
        return cut(value, bits)
    whole, rest = divmod(value, 1 << bits)
    half = 1 << (bits - 1)
    return whole + ((rest > half) | ((rest == half) & (whole % 2 == 1)))


def magnitude(value: Any) -> Any:
    """The ones'-complement magnitude, which needs no adder."""
    return abs(value) - (value < 0)
