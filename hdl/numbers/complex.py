"""A complex tap: y takes w·x, and the update μ·e × the conjugate regressor.

A weight's I and Q are two real weights, each with its own magnitude. So the four real products of
w·x are the four |w|·x that SSSLMS needs, and the tap is four of Fig. 1 on two weight adders. LMS
needs no such product, and makes each complex one from three multipliers.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from amaranth import Cat, Module, Value

from ..complex_product import three_products
from ..fixed import drop_bits, kept
from ..multiplier import add_products
from ..tap import WeightAdder
from ..words import joined, split

# Each is a part of w and a part of x, and the suffix for its blocks.
_PAIRS = {(0, 0): "", (0, 1): "_iq", (1, 0): "_qi", (1, 1): "_qq"}


def compute(
    m: Module,
    section: Any,
    adders: Sequence[WeightAdder],
    x: Value,
    w: Sequence[Value],
    old_w: Sequence[Value],
) -> None:
    """Drives the section's `term`, and its weight adders."""
    update_x, rule = split(section.update_operand(m, x), 2), section.structure.update
    if rule.proportionate:
        products = _four_products(m, section, "", x, w)
        m.d.comb += section.term.eq(_term(m, section, "", _combined(m, "", products)))
        regressors = _proportionate(m, section, update_x, w, products)
    else:
        m.d.comb += section.term.eq(term(m, section, "", x, w))
        regressors = []
        for suffix, part in zip(("", "_q"), update_x, strict=True):
            muxes = section.add_muxes(m, suffix)
            m.d.comb += muxes.x.eq(part)
            regressors.append(muxes.regressor)
    regressors = split(section.wait_for_mu_e(m, joined(regressors)), len(regressors))

    mu_e, pre_add = split(section.mu_e, 2), partial(section.update_stage, m, "pre_add")
    if rule.proportionate or rule.uses_signs:
        exact = _four_updates(m, section, (regressors * 2)[:4], mu_e)
    else:
        add = partial(section.add_update_multiplier, m)
        exact = three_products(m, "update", regressors, mu_e, add, pre_add, conjugate=True)
    updates = section.wait_for_weight(m, section.update_stage(m, "combine", "update", Cat(exact)))
    for adder, weight, update in zip(adders, old_w, split(updates, 2), strict=True):
        m.d.comb += [adder.w.eq(weight), adder.update.eq(update)]


def term(m: Module, section: Any, suffix: str, x: Value, w: Sequence[Value]) -> Value:
    if section.structure.update.proportionate:
        exact = _combined(m, suffix, _four_products(m, section, suffix, x, w))
    else:
        exact = three_products(
            m,
            f"w_times_x{suffix}",
            [drop_bits(part, section.formats.guard_bits) for part in w],
            split(x, 2),
            lambda own, *bits: section.add_filter_multiplier(m, suffix + own, *bits),
            partial(section.filter_stage, m, "pre_add"),
        )
    return _term(m, section, suffix, exact)


def _term(m: Module, section: Any, suffix: str, exact: Sequence[Value]) -> Value:
    dropped = section.formats.product.fraction - section.formats.term.fraction
    cut = joined([drop_bits(part, dropped) for part in exact])
    return section.filter_stage(m, "combine", f"term{suffix}", cut)


def _four_products(
    m: Module, section: Any, suffix: str, x: Value, w: Sequence[Value]
) -> list[Value]:
    products, formats = [], section.formats
    for (of_w, of_x), own in _PAIRS.items():
        bits = formats.coefficient.bits, formats.sample.bits
        multiplier = section.add_filter_multiplier(m, suffix + own, *bits)
        m.d.comb += [
            multiplier.a.eq(drop_bits(w[of_w], formats.guard_bits)),
            multiplier.b.eq(split(x, 2)[of_x]),
        ]
        products.append(multiplier.product)
    return products


def _combined(m: Module, suffix: str, products: Sequence[Value]) -> list[Value]:
    ii, iq, qi, qq = products
    name = f"w_times_x{suffix}"
    return [kept(m, name, ii - qq), kept(m, f"{name}_q", add_products(m, f"{name}_q", iq, qi))]


def _proportionate(
    m: Module, section: Any, x: Sequence[Value], w: Sequence[Value], products: Sequence[Value]
) -> list[Value]:
    negative = section.wait_for_product(m, "w_negative", Cat(part[-1] for part in w))
    lms, regressors = section.wait_for_product(m, "lms", section.revert_to_lms), []
    for ((of_w, of_x), suffix), product in zip(_PAIRS.items(), products, strict=True):
        muxes = section.add_muxes(m, suffix)
        m.d.comb += [
            muxes.x.eq(x[of_x]),
            muxes.w_times_x.eq(product),
            muxes.w_negative.eq(negative[of_w]),
            muxes.revert_to_lms.eq(lms),
        ]
        regressors.append(muxes.regressor)
    return regressors


def _four_updates(
    m: Module, section: Any, regressors: Sequence[Value], mu_e: Sequence[Value]
) -> list[Value]:
    products = []
    for ((of_w, of_x), suffix), regressor in zip(_PAIRS.items(), regressors, strict=True):
        gain = mu_e[of_w ^ of_x]
        multiplier = section.add_update_multiplier(m, suffix, len(regressor), len(gain))
        m.d.comb += [
            multiplier.a.eq(section.update_stage(m, "pre_add", f"regressor{suffix}", regressor)),
            multiplier.b.eq(section.update_stage(m, "pre_add", f"mu_e{suffix}", gain)),
        ]
        products.append(multiplier.product)
    ii, iq, qi, qq = products
    return [kept(m, "update", add_products(m, "update", ii, iq)), kept(m, "update_q", qi - qq)]
