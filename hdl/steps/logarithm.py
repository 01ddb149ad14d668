"""Logarithms that count 32 to the octave, with which a division is a subtraction."""

import math

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.utils import ceil_log2

from ..fixed import lookup, wire

_LOGARITHMS = [round(math.log2(mantissa / 32) * 32) for mantissa in range(32, 64)]
MANTISSAS = [round(2 ** (6 + steps / 32)) for steps in range(32)]
"""64 × 2^(j / 32): the way back from a logarithm's low five bits."""


def ignored_bits(least: int) -> int:
    """Those that the logarithm of a value never looks at, if it is at least this."""
    return max(least.bit_length() - 6, 0)


def log2(m: Module, name: str, value: Value) -> Value:
    """32·log₂ from a leading-zero count and the five bits after the leading one; 0 counts as 1."""
    padded = wire(m, f"{name}_value", Cat(Const(0, 5), value, Const(0, -len(value) % 8)))

    def highest(label: str, present: list[Value], options: list[Value]) -> Value:
        """The last option that is present, else the first, by a tree of muxes."""
        if len(options) == 1:
            return options[0]
        half = len(options) // 2
        low = highest(f"{label}l", present[:half], options[:half])
        high = highest(f"{label}h", present[half:], options[half:])
        return wire(m, label, Mux(Cat(present[half:]).any(), high, low))

    # First the leading byte, with the five bits below it, and then the leading bit in that.
    count = len(padded) // 8
    present = [wire(m, f"{name}_in_byte_{n}", padded[8 * n + 5 :][:8].any()) for n in range(count)]
    options = [Cat(padded[8 * n :][:13], Const(n, ceil_log2(count))) for n in range(count)]
    byte = highest(f"{name}_byte_", present, options)
    options = [Cat(byte[n : n + 5], Const(n, 3)) for n in range(8)]
    bit = highest(f"{name}_bit_", list(byte[5:13]), options)
    return Cat(lookup(_LOGARITHMS, bit[:5], 5), bit[5:], byte[13:])


def constant_log2(value: int) -> int:
    digits = f"{value:b}"
    return 32 * (len(digits) - 1) + _LOGARITHMS[int(digits[1:].ljust(5, "0")[:5], 2)]
