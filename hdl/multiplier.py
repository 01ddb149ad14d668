"""A multiplier with the registers of a DSP block, in the form from which Yosys infers one."""

from typing import Any, ClassVar

from amaranth import Const, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .fixed import drop_bits, flip, wire
from .stages import StageNames, delayed


class Multiplier(wiring.Component):
    """a × b, through a register on the product and one on the operands, if it has those.

    One stage ends at the product, and of two the first ends at the operands. If it is `gated`,
    only clocks with `advance` count.
    """

    fraction_bits: ClassVar[int] = 0

    def __init__(self, a_bits: int, b_bits: int, stages: StageNames, gated: bool = False) -> None:
        self.stages, self._gated = stages, gated
        product = {"product": Out(signed(a_bits + b_bits + self.fraction_bits))}
        super().__init__(multiplier_ports(a_bits, b_bits, gated) | product)

    def times(self, a: Value, b: Value) -> Value:
        return a * b

    def elaborate(self, platform: Any) -> Module:
        m = Module()

        def through(name: str, value: Value, stages: StageNames) -> Value:
            for stage in stages:
                enable = self.advance if self._gated else None
                value = delayed(m, f"{name}_after_{stage}", value, enable=enable)
            return value

        a, b = through("a", self.a, self.stages[:-1]), through("b", self.b, self.stages[:-1])
        product = through("product", wire(m, "a_times_b", self.times(a, b)), self.stages[-1:])
        # With a power-up value and an unused top bit, Yosys leaves it out of an iCE40 DSP block.
        product.attrs["no_power_up_value"] = 1
        m.d.comb += self.product.eq(product)
        return m


class SignMultiplier(Multiplier):
    """In place of a multiplier, where one operand is −1, 0 or 1. The product has some fraction
    bits, and is exact once it is rounded.

    A ones' complement is then only an eighth short, and the weight adder's carry-in makes that
    good. A two's complement would need a carry chain of its own.
    """

    fraction_bits = 3

    def times(self, a: Value, b: Value) -> Value:
        sign, other = sorted((a, b), key=len)
        fine = drop_bits(other, -self.fraction_bits)
        return Mux(sign[0], flip(fine, sign[1]), Const(0, fine.shape()))


def add_products(m: Module, name: str, a: Value, b: Value) -> Value:
    """a + b, with a spare low bit that synthesis removes. Without it, Yosys would pull the sum
    into one product's iCE40 DSP block with the other's register, and so lose the other product."""
    return wire(m, f"{name}_doubled", a.shift_left(1) + b.shift_left(1)).shift_right(1)


def multiplier_ports(a_bits: int, b_bits: int, gated: bool) -> dict[str, Any]:
    return {
        **({"advance": In(1)} if gated else {}),
        "a": In(signed(a_bits)),
        "b": In(signed(b_bits)),
        "product": Out(signed(a_bits + b_bits)),
    }
