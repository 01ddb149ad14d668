"""A word is one real value, or I and Q side by side with I lowest.

Storage takes words as they are. Where each part has logic of its own, the names of Q's end in `_q`.
"""

from collections.abc import Sequence

from amaranth import Cat, Module, Shape, Value, unsigned

from ..design import Format
from .fixed import saturate, shape


def word(fixed: Format, parts: int) -> Shape:
    return shape(fixed) if parts == 1 else unsigned(parts * fixed.bits)


def split(value: Value, parts: int) -> list[Value]:
    if parts == 1 and value.shape().signed:
        return [value]
    bits = len(value) // parts
    return [value[start : start + bits].as_signed() for start in range(0, len(value), bits)]


def named_parts(value: Value, parts: int) -> list[tuple[str, Value]]:
    """Each part, after the suffix for its names."""
    return list(zip(suffixes(parts), split(value, parts), strict=True))


def suffixes(parts: int) -> tuple[str, ...]:
    return ("", "_q")[:parts]


def joined(values: Sequence[Value]) -> Value:
    """Of parts that are all of one width."""
    assert len({len(value) for value in values}) == 1
    return values[0] if len(values) == 1 else Cat(values)


def any_of(bits: Sequence[Value]) -> Value:
    return bits[0] if len(bits) == 1 else Cat(bits).any()


def limited(m: Module, name: str, values: Sequence[Value], bits: int) -> tuple[Value, Value]:
    """The word of these parts, each saturated to `bits`, and whether any had to be."""
    named = zip(suffixes(len(values)), values, strict=True)
    fitted, over = zip(*(saturate(m, name + s, value, bits) for s, value in named), strict=True)
    return joined(fitted), any_of(over)


def word_codes(codes: Sequence[int], fixed: Format, parts: int) -> list[int]:
    """From codes with I and Q in turn to those of their words."""
    if parts == 1:
        return list(codes)
    size = 1 << fixed.bits
    return [i % size + q % size * size for i, q in zip(codes[::2], codes[1::2], strict=True)]
