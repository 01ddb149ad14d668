"""An exact complex product from three real ones."""

from collections.abc import Callable, Sequence
from typing import Any

from amaranth import Module, Value, signed

from .fixed import kept, wire

Stage = Callable[[str, Value], Value]
"""Ends a stage: from a name and a value to that value in a register, or as it is."""


def three_products(
    m: Module,
    name: str,
    a: Sequence[Value],
    b: Sequence[Value],
    add_multiplier: Callable[[str, int, int], Any],
    pre_add: Stage,
    *,
    conjugate: bool = False,
) -> list[Value]:
    """I and Q of a × b, or with `conjugate` of a* × b. They come as late as the multipliers' own
    products, for which `add_multiplier` gets a suffix and the operands' widths."""
    (a_i, a_q), (b_i, b_q) = a, b
    b_for_i, b_for_q = (b_i - b_q, b_i + b_q) if conjugate else (b_i + b_q, b_i - b_q)
    factors = {"": (a_i + a_q, b_i), "_for_i": (a_q, b_for_i), "_for_q": (a_i, b_for_q)}
    products = []
    for suffix, (left, right) in factors.items():
        multiplier = add_multiplier(suffix, len(left), len(right))
        m.d.comb += [
            multiplier.a.eq(pre_add(f"{name}_a{suffix}", left)),
            multiplier.b.eq(pre_add(f"{name}_b{suffix}", right)),
        ]
        products.append(multiplier.product)
    common, for_i, for_q = products
    # Differences only, which unlike sums need no `add_products`.
    sums = {"": common - for_i, "_q": for_q - common if conjugate else common - for_q}
    exact = signed(len(a_i) + len(b_i) + 1)
    return [kept(m, f"{name}{s}", wire(m, f"{name}_sum{s}", v, exact)) for s, v in sums.items()]
