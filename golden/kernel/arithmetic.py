"""The operations of docs/arithmetic.md on one integer.

Numba's operators widen their results to 64 bits, and LLVM then puts half as many taps in a vector.
So these functions keep the type of `value`, and a tap casts each sum and product back to it.
"""

from typing import Any, NamedTuple

import numpy as np

from .compiler import inlined


class Shift(NamedTuple):
    """A shift either way, with no branch."""

    up: int
    down: int


def shift(bits: int, word: type[np.integer]) -> Shift:
    """Down by `bits`, or up if they are negative."""
    return Shift(max(-bits, 0), min(max(bits, 0), np.iinfo(word).bits - 1))


@inlined
def _within(value: Any, bits: int) -> Any:
    """`bits`, masked to show LLVM that they are fewer than those of `value`."""
    return type(value)(bits & (np.iinfo(type(value)).bits - 1))


@inlined
def cut(value: Any, bits: int) -> Any:
    return np.right_shift(value, _within(value, bits))


@inlined
def raised(value: Any, bits: int) -> Any:
    return np.left_shift(value, _within(value, bits))


@inlined
def scaled(value: Any, by: Shift) -> Any:
    return cut(raised(value, by.up), by.down)


@inlined
def flip(value: Any, by: Any) -> Any:
    """The ones' complement of `value` if `by` is negative."""
    return type(value)(value ^ cut(by, np.iinfo(type(by)).bits - 1))


@inlined
def magnitude(value: Any) -> Any:
    return flip(value, value)


@inlined
def clip(value: Any, top: int) -> Any:
    """`value` within the two's-complement range whose largest code is `top`."""
    return min(max(value, type(value)(~top)), type(value)(top))


@inlined
def shifted(value: int, bits: int) -> int:
    """Down by `bits`, or up if they are negative."""
    return value >> min(bits, 63) if bits >= 0 else value << -bits


@inlined
def round_half_up(value: int, bits: int) -> int:
    return (shifted(value, bits - 1) + 1) >> 1


@inlined
def sign(value: int) -> int:
    return min(max(value, -1), 1)


@inlined
def round_half_even(value: int, bits: int) -> int:
    if bits <= 0:
        # Anything larger saturates anyway, and must not overflow on its way there.
        up = min(-bits, 49)
        return clip(value, 1 << (50 - up)) << up
    down = min(bits, 62)
    return (value + (1 << (down - 1)) - 1 + ((value >> down) & 1)) >> down
