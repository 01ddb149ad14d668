"""The tap section of O'Regan and Heneghan's Fig. 1.

                  ┌───────────── delay ─────────────▶ x to the next tap
    x ──┬─────────┴─▶ filter multiplier ──┬─────────▶ w·x to the adder tree
        │                     ▲           │
        └──▶ mux D ◀──────────│───────────┘
               │              w ◀── weight register ◀── weight adder
             mux B                                           ▲
               └────────────▶ update multiplier ─────────────┘
                                      ▲
                                     μ·e

Two multipliers are enough because |w|·x = sign(w)·(w·x), and the filter has w·x already.
"""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from . import skip
from .delay import delayed
from .fixed import add_with_carry, carry_to_even, drop_bits, overflows, saturate, shape, wire

# In a pipelined tap: the filter product, the update product and the rounded update each wait one
# sample in a register. The regressor's history makes up the rest of the update delay.
PIPELINE_STAGES = 3


class Multiplier(wiring.Component):
    """a × b, after 0, 1 or 2 advances. The registers sit where a DSP block has its own: the
    first on the product, the second on the operands."""

    def __init__(self, a_bits: int, b_bits: int, latency: int) -> None:
        self._latency = latency
        super().__init__(
            {
                "advance": In(1, init=1),
                "a": In(signed(a_bits)),
                "b": In(signed(b_bits)),
                "product": Out(signed(a_bits + b_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        a = delayed(m, "a_held", self.a, self._latency > 1, enable=self.advance)
        b = delayed(m, "b_held", self.b, self._latency > 1, enable=self.advance)
        product = wire(m, "a_times_b", a * b)
        product = delayed(m, "product_held", product, self._latency > 0, enable=self.advance)
        # With a power-up value and an unused top bit, Yosys leaves it out of an iCE40 DSP block.
        product.attrs["no_power_up_value"] = 1
        m.d.comb += self.product.eq(product)
        return m


class Muxes(wiring.Component):
    """Muxes D and B: the regressor is x while `revert_to_lms` is high, and otherwise |w|·x."""

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(
            {
                "revert_to_lms": In(1),
                "x": In(shape(design.formats.sample)),
                "w_times_x": In(shape(design.formats.product)),
                "w_negative": In(1),
                "regressor": Out(signed(design.weight_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        formats, bits = self._design.formats, self._design.weight_bits
        x = drop_bits(self.x, formats.sample.fraction - formats.regressor_lms.fraction)
        if self._design.update == "lms":
            m.d.comb += self.regressor.eq(x)
        elif self._design.update == "blend":
            m.d.comb += self.regressor.eq(Mux(self.revert_to_lms, x, self._blend(m)))
        else:
            w_times_x = drop_bits(self.w_times_x, formats.sample.fraction)
            # Only the lowest weight times the lowest sample overflows the update path. Its low
            # bits, left uninverted, are the saturated answer.
            corner = wire(m, "corner", overflows(w_times_x, bits))
            invert = wire(m, "invert", self.w_negative & ~self.revert_to_lms & ~corner)

            mux_d = wire(m, "mux_d", Mux(self.revert_to_lms, x, w_times_x), signed(bits))
            mux_b = wire(m, "mux_b", Mux(invert, ~mux_d, mux_d))
            m.d.comb += self.regressor.eq(mux_b)
        return m

    def _blend(self, m: Module) -> Value:
        """The paper's eq. 2, |w|·x + ε·x, summed with two spare bits and then rounded."""
        design, formats = self._design, self._design.formats
        fraction = formats.regressor_ssslms.fraction + 2
        w_times_x = drop_bits(self.w_times_x, formats.product.fraction - fraction)
        mux_b = wire(m, "mux_b", Mux(self.w_negative, ~w_times_x, w_times_x))
        epsilon_x = drop_bits(self.x, formats.sample.fraction + design.epsilon_shift - fraction)
        blend = wire(m, "blend", mux_b + (epsilon_x + 2))
        return saturate(m, "blend", drop_bits(blend, 2), design.weight_bits)[0]


class WeightAdder(wiring.Component):
    """weight + the rounded update, less the leak. `update` leads `weight` by `latency` advances."""

    def __init__(self, design: Design, latency: int) -> None:
        self._design, self._latency = design, latency
        super().__init__(
            {
                "advance": In(1, init=1),
                "update": In(signed(2 * design.weight_bits)),
                "weight": In(shape(design.formats.weight)),
                "leak": In(1),
                "new_weight": Out(shape(design.formats.weight)),
                "overflow": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, shift = self._design, self._design.formats.update_shift
        # The gain's range is symmetric, so the product's top bit only repeats its sign.
        update = self.update[:-1].as_signed()
        change = delayed(m, "change", drop_bits(update, shift), self._latency, enable=self.advance)
        carry = carry_to_even(m, update, shift)
        carry = delayed(m, "carry", carry, self._latency, enable=self.advance)
        weight: Value = self.weight
        if design.leak:
            leaked = Mux(self.leak, drop_bits(weight, design.leak_shift), 0)
            weight = wire(m, "after_leak", weight - leaked, weight.shape())
        total = add_with_carry(m, "sum", weight, change, carry)
        m.d.comb += [self.new_weight.eq(total), self.overflow.eq(overflows(total, len(weight)))]
        return m


def section_ports(design: Design) -> dict[str, Any]:
    """The ports that a tap and a folded core's lane have in common."""
    sample, weight = shape(design.formats.sample), shape(design.formats.weight)
    return {
        "x_in": In(sample),
        "x_out": Out(sample),
        "term": Out(shape(design.formats.term)),
        **({"revert_to_lms": In(1)} if design.update != "lms" else {}),
        "gain": In(signed(design.weight_bits)),
        **skip.ports(design),
        "adapt": In(1),
        **({"leak": In(1)} if design.leak else {}),
        "refused": Out(1),
        "restart": In(1),
        "initial_weight": In(weight),
        **({"load": In(1), "load_weight": In(weight)} if design.weight_access else {}),
        "weight": Out(weight),
    }


class Tap(wiring.Component):
    """One tap of a parallel or pipelined filter. `advance` marks the clock of each sample.

    Parallel: `term` follows `x_in` in the same clock, and `gain`, `adapt` and `leak` are that
    sample's own. Pipelined: `term` comes a clock later, `adapt` and `leak` are those of the sample
    `update_delay` earlier, and `gain` leads them by two samples. Parallel with `skip_updates`:
    those three come a clock late, and `weight` and `term` have the update in that same clock.

    `restart` wins over `load`, and `load` over `adapt`. An update that would take the weight out
    of range is `refused`: the register's enable does that for less logic than a clamp.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(self.ports(design))

    @staticmethod
    def ports(design: Design) -> dict[str, Any]:
        return {"advance": In(1), "flush": In(1), **section_ports(design)}

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, formats, bits = self._design, self._design.formats, self._design.weight_bits
        latency = int(design.architecture == "pipelined")
        history = design.timing.update_delay - PIPELINE_STAGES * latency

        m.submodules.filter_multiplier = filter_ = Multiplier(bits, design.sample_bits, latency)
        m.submodules.muxes = muxes = Muxes(design)
        m.submodules.update_multiplier = update = Multiplier(bits, bits, latency)
        m.submodules.weight_adder = adder = WeightAdder(design, latency)
        m.d.comb += [block.advance.eq(self.advance) for block in (filter_, update, adder)]

        def later(name: str, value: Value, samples: int) -> Value:
            return delayed(m, name, value, samples, enable=self.advance)

        x = Signal.like(self.x_in, name="x_delayed", reset_less=True)
        # A power-up value other than the initial weight would cost some FPGAs a LUT a bit.
        attributes = {"no_power_up_value": 1} if design.initial_weights else {}
        stored = Signal.like(self.weight, name="weight_register", reset_less=True, attrs=attributes)
        take_update = wire(m, "take_update", self.adapt & ~adder.overflow)
        w = stored
        if skip.waits_a_clock(design):
            w = wire(m, "updated_weight", Mux(take_update, adder.new_weight, stored))
        regressor = later("past_regressor", muxes.regressor, history)
        m.d.comb += [
            filter_.a.eq(drop_bits(w, design.guard_bits)),
            filter_.b.eq(self.x_in),
            self.term.eq(drop_bits(filter_.product, formats.product.bits - formats.term.bits)),
            muxes.x.eq(x if latency else self.x_in),
            muxes.w_times_x.eq(filter_.product),
            muxes.w_negative.eq(later("w_was_negative", w[-1], latency)),
            adder.update.eq(skip.update_product(m, design, self, update, regressor)),
            adder.weight.eq(stored),
            self.refused.eq(self.adapt & adder.overflow),
            self.x_out.eq(x),
            self.weight.eq(w),
        ]
        if design.update != "lms":
            m.d.comb += muxes.revert_to_lms.eq(later("was_lms", self.revert_to_lms, latency))
        if design.leak:
            m.d.comb += adder.leak.eq(self.leak)

        with m.If(self.advance):
            m.d.sync += x.eq(self.x_in)
        with m.If(self.flush):
            m.d.sync += x.eq(0)

        with m.If(take_update):
            m.d.sync += stored.eq(adder.new_weight)
        if design.weight_access:
            with m.If(self.load):
                m.d.sync += stored.eq(self.load_weight)
        with m.If(self.restart):
            m.d.sync += stored.eq(self.initial_weight)
        return m
