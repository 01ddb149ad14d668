"""Pre-emphasis, 1 − a·z⁻¹, which whitens x so that all of its frequencies converge alike."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .fixed import drop_bits, kept, magnitude, wire


def times_a(m: Module, name: str, value: Value, shift: int, on: Value) -> Value:
    """a is 1 less 2 to the minus `shift` while `on` is high, and otherwise 0."""
    scaled = kept(m, f"{name}_less_share", value - drop_bits(value, shift))
    return wire(m, f"{name}_times_a", Mux(on, scaled, 0), value.shape())


class ColourMeter(wiring.Component):
    """Whether x is mostly low frequencies: its loud samples then seldom follow a change of sign.

    `emphasis` includes a sample from the clock after its start.
    """

    def __init__(self, sample: Shape, average_bits: int) -> None:
        self._average_bits = average_bits
        super().__init__({"start": In(1), "x": In(sample), "restart": In(1), "emphasis": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, bits = Module(), self._average_bits
        # A restart follows every reset.
        colour = Signal(signed(len(self.x) + 2 + bits), reset_less=True)
        was_negative = Signal(reset_less=True)
        size = wire(m, "size", magnitude(self.x))
        against = Cat(1, ~size, 1).as_signed()
        vote = Mux(self.x[-1] ^ was_negative, against, Cat(size, Const(0, 2)).as_signed())
        change = kept(m, "change", wire(m, "vote", vote) - drop_bits(colour, bits))
        with m.If(self.start):
            m.d.sync += [colour.eq(colour + change), was_negative.eq(self.x[-1])]
        with m.If(self.restart):
            m.d.sync += [colour.eq(0), was_negative.eq(0)]
        m.d.comb += self.emphasis.eq(~colour[-1])
        return m
