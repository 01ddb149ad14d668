"""How far each weight may be from the path, and the signs that the path has changed."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.structure import Kalman
from ..fixed import add_with_carry, drop_bits, kept, magnitude, wire
from ..stages import delayed, valid_pipeline

_SPARE_BITS = 3


class Correlator(wiring.Component):
    """Running sums of |e| and of e × the sign of y. A talker is unrelated to y, and the error that
    a changed path leaves is not."""

    def __init__(self, sample: Shape, average_bits: int) -> None:
        self._average_bits, bits = average_bits, sample.width - 1 + _SPARE_BITS + average_bits
        inputs = {"valid": In(1), "restart": In(1), "e": In(sample), "y_negative": In(1)}
        super().__init__(inputs | {"correlation": Out(signed(bits + 1)), "spread": Out(bits)})

    def elaborate(self, platform: Any) -> Module:
        m, bits, correlation, spread = Module(), self._average_bits, self.correlation, self.spread
        size, opposed = wire(m, "size", magnitude(self.e)), self.e[-1] ^ self.y_negative
        # Opposed, this is one less than −8 × size, and the last carry makes that good.
        vote = Cat(opposed.replicate(_SPARE_BITS), size ^ opposed.replicate(len(size)), opposed)
        vote = wire(m, "vote", vote.as_signed())
        change = kept(m, "correlation_change", vote - drop_bits(correlation, bits))
        next_correlation = add_with_carry(m, "correlation_sum", correlation, change, opposed)
        growth = kept(m, "spread_change", Cat(Const(-1, _SPARE_BITS), size) - spread[bits:])
        with m.If(self.valid):
            m.d.sync += [correlation.eq(next_correlation), spread.eq(spread + growth)]
        with m.If(self.restart):
            m.d.sync += [correlation.eq(0), spread.eq(0)]
        return m


class Uncertainty(wiring.Component):
    """The logarithm of each weight's variance. Each step lowers it, and time and a changed path
    raise it: those three take turns at one adder, in the clocks after `valid`.

    `change` and `protecting` come a clock after it, and all inputs hold until then.
    """

    def __init__(self, rule: Kalman, step: Shape, mean_weight: Shape, change: Shape) -> None:
        self._rule = rule
        super().__init__(
            {
                "valid": In(1),
                "restart": In(1),
                "step": In(step),
                "may_grow": In(1),
                "mean_weight": In(mean_weight),
                "blank": In(1),
                "coloured": In(1),
                "protecting": In(1),
                "change": In(change),
                # It passes its limit by at most an octave and the drift.
                "value": Out(range(rule.most + 34)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, rule, value = Module(), self._rule, self.value
        fine = Signal(len(value) + rule.fine_bits, init=rule.first << rule.fine_bits)
        m.d.comb += value.eq(fine[rule.fine_bits :])
        _, learning, drifting, changing = valid_pipeline(
            m, "valid", self.valid, ["compare", "learn", "drift"]
        )

        def before(name: str, test: Value) -> Value:
            return delayed(m, name, test, enable=self.valid)

        age = Signal(range(rule.youth + 1))
        young = wire(m, "young", age != rule.youth)
        with m.If(learning & young & ~self.protecting):
            m.d.sync += age.eq(age + 1)
        excess = wire(m, "excess", value - self.mean_weight.shift_left(1))
        doubts = wire(m, "doubts", young & self.coloured & (excess < rule.young_floor))
        learns = before("learns", (value >= 32) & ~doubts)
        grows = before("grows", self.may_grow & (value < rule.most))
        drifts = before("drifts", excess < rule.drift_limit)
        blank = before("starts_again", self.blank & (value < rule.first))
        change = wire(m, "change_in_force", Mux(blank, rule.blank, self.change))
        changed = delayed(m, "changed", change >= rule.changed)

        rise, fall = change.shift_left(1) + rule.change_offset, self.step + rule.learning_offset
        octave = drop_bits(wire(m, "logarithm", Mux(self.valid, fall, rise)), 5)
        ones, power = self._powers(m, delayed(m, "octave", octave))
        term = wire(m, "term", Mux(learning, ones, Mux(drifting, rule.drift, power)))
        with m.If(learning & learns | grows & (drifting & drifts | changing & changed)):
            m.d.sync += fine.eq(fine + term)
        with m.If(self.restart):
            m.d.sync += [fine.eq(fine.init), age.eq(0)]
        return m

    def _powers(self, m: Module, octave: Value) -> tuple[Value, Value]:
        """Minus 2 to the `octave` for a fall, and plus that for a rise; each as wide as it can get.

        A step is below 2 to its integer bits, and a correlation that counts lies between
        `changed` and the spread."""
        rule, limit = self._rule, self._rule.fine_bits + 5
        integer_bits = rule.mu_bits - min(rule.lms_fraction, rule.ssslms_fraction)
        fall, rise = integer_bits + rule.learning_offset // 32, rule.change_offset // 32
        top, size = min(max(fall, rise), limit), octave[: max(fall, rise).bit_length()]
        # The ones from its place upwards are minus a power of two.
        ones = wire(m, "ones", Cat(~octave[-1] & (size <= n) for n in range(top)))
        ones = wire(m, "minus_power", Cat(ones, ~octave[-1]).as_signed())
        least = min(max((2 * rule.changed + rule.change_offset) // 32, 0), top)
        reached = ones[least : min(rise, top) + 1]
        power = reached & ~Cat(0, reached[:-1]) if len(reached) > 1 else reached
        return ones, wire(m, "power", Cat(Const(0, least), power))
