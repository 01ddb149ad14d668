"""A real tap: Fig. 1 itself."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Value

from ..fixed import drop_bits
from ..tap import Blocks, WeightAdder


def compute(
    m: Module,
    section: Any,
    adders: Sequence[WeightAdder],
    x: Value,
    w: Sequence[Value],
    old_w: Sequence[Value],
) -> None:
    """Drives the section's `term`, and its weight adder."""
    formats = section.formats
    blocks = Blocks(
        section.add_filter_multiplier(m, "", formats.coefficient.bits, formats.sample.bits),
        section.add_muxes(m, ""),
        section.add_update_multiplier(m, "", formats.regressor_lms.bits, formats.gain_lms.bits),
        *adders,
    )
    section.figure_1(m, blocks, x, *w, *old_w)


def term(m: Module, section: Any, suffix: str, x: Value, w: Sequence[Value]) -> Value:
    """For a sample that takes no part in the update."""
    formats = section.formats
    multiplier = section.add_filter_multiplier(
        m, suffix, formats.coefficient.bits, len(x), holds=False
    )
    m.d.comb += [multiplier.a.eq(drop_bits(w[0], formats.guard_bits)), multiplier.b.eq(x)]
    return drop_bits(multiplier.product, formats.product.bits - formats.term.bits)
