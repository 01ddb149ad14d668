"""A high-pass filter that takes the offset out of a signal."""

from typing import Any

from amaranth import Module, Shape, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .fixed import drop_bits, kept, saturate, wire


class DcBlocker(wiring.Component):
    """Each `o` is its `i` less the running mean of the samples before it. `advance` takes them in,
    lowest first."""

    def __init__(self, sample: Shape, shift: int, count: int = 1) -> None:
        self._shift = shift
        ports = {"i": In(sample).array(count), "o": Out(sample).array(count)}
        super().__init__({"advance": In(1), **ports})

    def elaborate(self, platform: Any) -> Module:
        m, bits = Module(), len(self.i[0])
        total = Signal(signed(bits + self._shift))
        so_far: Value = total
        for place, (i, o) in enumerate(zip(self.i, self.o, strict=True)):
            name = "rest" + f"_{place}" * bool(place)
            rest = kept(m, name, i - drop_bits(so_far, self._shift))
            so_far = wire(m, f"total_with_{name}", so_far + rest, total.shape())
            m.d.comb += o.eq(saturate(m, name, rest, bits)[0])
        with m.If(self.advance):
            m.d.sync += total.eq(so_far)
        return m
