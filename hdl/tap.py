"""The tap section of O'Regan and Heneghan's Fig. 1.

    x ──┬───▶ filter multiplier ──┬───▶ w·x to the adder tree
        │             ▲           │
        └──▶ mux D ◀──│───────────┘
               │      w ◀────────────── weight adder
             mux B                           ▲
               └────▶ update multiplier ─────┘
                              ▲
                             μ·e

Two multipliers are enough because |w|·x = sign(w)·(w·x), and the filter has w·x already.
"""

from typing import Any, NamedTuple

from amaranth import Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.formats import Formats
from .fixed import add_with_carry, carry_to_even, drop_bits, overflows, shape, wire


class Muxes(wiring.Component):
    """Muxes D and B: the regressor is x while `revert_to_lms` is high, and otherwise |w|·x."""

    def __init__(self, formats: Formats, **ports: Any) -> None:
        self.formats = formats
        operands = {"x": In(shape(formats.sample)), "w_times_x": In(shape(formats.product))}
        selects = {"w_negative": In(1), "revert_to_lms": In(1)}
        regressor = Out(shape(formats.regressor_lms))
        super().__init__(operands | selects | ports | {"regressor": regressor})

    def elaborate(self, platform: Any) -> Module:
        m, formats, bits = Module(), self.formats, len(self.regressor)
        x = drop_bits(self.x, formats.sample.fraction - formats.regressor_lms.fraction)
        w_times_x = drop_bits(self.w_times_x, formats.sample.fraction)
        # Only the lowest weight times the lowest sample overflows the update path. Its low bits,
        # left uninverted, are the saturated answer.
        corner = wire(m, "corner", overflows(w_times_x, bits))
        invert = wire(m, "invert", self.w_negative & ~self.revert_to_lms & ~corner)
        mux_d = wire(m, "mux_d", Mux(self.revert_to_lms, x, w_times_x), signed(bits))
        m.d.comb += self.regressor.eq(wire(m, "mux_b", Mux(invert, ~mux_d, mux_d)))
        return m


class WeightAdder(wiring.Component):
    """The weight adder: w plus the update, whose rounding is the adder's carry-in."""

    def __init__(self, formats: Formats, update_bits: int, shift: int, **ports: Any) -> None:
        self._shift, w = shift, shape(formats.weight)
        operands = {"w": In(w), "update": In(signed(update_bits))}
        super().__init__(ports | operands | {"new_w": Out(w), "overflow": Out(1)})

    def rounded(self, m: Module) -> tuple[Value, Value]:
        # The range of μ·e is symmetric, so the update's top bit only repeats its sign.
        update = self.update[:-1].as_signed()
        return drop_bits(update, self._shift), carry_to_even(m, update, self._shift)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        w, (change, round_up) = self.w, self.rounded(m)
        if len(change) <= len(w):
            # The three signs show an overflow, so the carry chain is no longer than the weight.
            total = wire(m, "sum", w + change + round_up, w.shape())
            too_high, too_low = ~w[-1] & ~change[-1] & total[-1], w[-1] & change[-1] & ~total[-1]
        else:
            total = add_with_carry(m, "sum", w, change, round_up)
            over = overflows(total, len(w))
            too_high, too_low = over & ~total[-1], over & total[-1]
        overflow = wire(m, "too_high", too_high) | wire(m, "too_low", too_low)
        m.d.comb += [self.new_w.eq(total), self.overflow.eq(overflow)]
        return m


class Blocks(NamedTuple):
    filter_multiplier: Any
    muxes: Any
    update_multiplier: Any
    weight_adder: WeightAdder


class Tap(wiring.Component):
    """Fig. 1. A subclass stores the weight, and may make the signals between the blocks wait."""

    formats: Formats

    def figure_1(self, m: Module, blocks: Blocks, x: Value, w: Value, old_w: Value) -> None:
        """`old_w` takes the update. It is `w` itself, unless that update comes late."""
        filter_multiplier, muxes, update_multiplier, weight_adder = blocks
        w_times_x, formats = filter_multiplier.product, self.formats
        m.d.comb += [
            filter_multiplier.a.eq(drop_bits(w, formats.guard_bits)),
            filter_multiplier.b.eq(x),
            self.term.eq(drop_bits(w_times_x, formats.product.bits - formats.term.bits)),
            muxes.x.eq(self.update_operand(m, x)),
            update_multiplier.a.eq(self.wait_for_mu_e(m, muxes.regressor)),
            update_multiplier.b.eq(self.mu_e),
            weight_adder.w.eq(old_w),
            weight_adder.update.eq(self.wait_for_weight(m, update_multiplier.product)),
        ]
        if isinstance(muxes, Muxes):  # plain LMS has a wire in their place
            m.d.comb += [
                muxes.w_times_x.eq(w_times_x),
                muxes.w_negative.eq(self.wait_for_product(m, "w_negative", w[-1])),
                muxes.revert_to_lms.eq(self.wait_for_product(m, "lms", self.revert_to_lms)),
            ]

    def update_operand(self, m: Module, x: Value) -> Value:
        """What mux D takes for x."""
        return self.wait_for_product(m, "x", x)

    def wait_for_product(self, m: Module, name: str, operand: Value) -> Value:
        return operand

    def wait_for_mu_e(self, m: Module, regressor: Value) -> Value:
        return regressor

    def wait_for_weight(self, m: Module, update: Value) -> Value:
        return update
