"""A symbol as the feedback keeps it, and products with one, which need no multiplier."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.utils import ceil_log2

from ...design.structure import Sliced, Structure
from ..fixed import drop_bits, flip, wire
from ..words import suffixes
from .sliced import nearest

_MOST_SHIFTED_COPIES = 2


def symbol_bits(structure: Structure) -> int:
    """For one axis: which of the sizes it has, and above that whether it is negative."""
    assert structure.feedback
    return ceil_log2(len(structure.feedback.sizes)) + 1


def symbol_of(m: Module, name: str, structure: Structure, values: Sequence[Value]) -> Value:
    """For the levels nearest to these parts."""
    rule, bits, slicer = structure.feedback, symbol_bits(structure), structure.error
    assert rule
    assert isinstance(slicer, Sliced)
    codes = [Const(rule.sizes.index(abs(n)) | (n < 0) << bits - 1, bits) for n in rule.multiples]
    named = zip(suffixes(len(values)), values, strict=True)
    return Cat(nearest(m, name + suffix, value, slicer.levels, codes) for suffix, value in named)


def multiples(m: Module, name: str, value: Value, sizes: Sequence[int]) -> list[Value]:
    """`value` × each size. Only a size with many bits set takes a multiplier."""
    like, products = signed(len(value) + sizes[-1].bit_length()), []
    for size in sizes:
        copies = [drop_bits(value, -bit) for bit in range(size.bit_length()) if size >> bit & 1]
        if len(copies) <= _MOST_SHIFTED_COPIES:
            product = reduce(add, copies) if copies else Const(0, like)
        elif (size + 1).bit_count() == 1:
            product = drop_bits(value, -size.bit_length()) - value
        else:
            product = value * size
        products.append(wire(m, f"{name}_times_{size}", product, like))
    return products


def selected(outcomes: Sequence[Value], symbol: Value) -> Value:
    """The outcome for the symbol's size, or its ones' complement if the symbol is negative."""
    for bit in symbol[:-1]:
        pairs = zip(outcomes[::2], outcomes[1::2], strict=False)
        outcomes = [
            *(Mux(bit, odd, even) for even, odd in pairs),
            *outcomes[len(outcomes) // 2 * 2 :],
        ]
    return flip(outcomes[0], symbol[-1])
