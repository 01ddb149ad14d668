"""The core behind `amaranth.lib.stream` interfaces, for use inside an Amaranth design."""

from typing import Any

from amaranth import Cat, Module, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .fixed import shape
from .top import make_top


class AdaptiveFilter(wiring.Component):
    """Takes `x` (one for each input), `d` and `last` on `i`, and gives `y`, `e` and `last` on `o`.

    Every other port is on `core`, such as `core.freeze`; one left alone has its default.
    """

    def __init__(self, design: Design) -> None:
        self.core = make_top(design)
        self._field = signed(design.interface.field_bits)
        sample = shape(design.formats.sample)
        x = data.ArrayLayout(sample, design.structure.lines.inputs)
        inputs = {"x": x, "d": sample, "last": 1}
        outputs = {"y": sample, "e": sample, "last": 1}
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout(inputs))),
                "o": Out(stream.Signature(data.StructLayout(outputs))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        samples = [*self.i.payload.x, self.i.payload.d]
        fields = [Signal(self._field, name=f"field_{n}") for n in range(len(samples))]
        m.d.comb += [field.eq(sample) for field, sample in zip(fields, samples, strict=True)]
        m.d.comb += [
            core.s_axis_tdata.eq(Cat(fields)),
            core.s_axis_tlast.eq(self.i.payload.last),
            core.s_axis_tvalid.eq(self.i.valid),
            self.i.ready.eq(core.s_axis_tready),
            self.o.payload.y.eq(core.m_axis_tdata),
            self.o.payload.e.eq(core.m_axis_tdata[self._field.width :]),
            self.o.payload.last.eq(core.m_axis_tlast),
            self.o.valid.eq(core.m_axis_tvalid),
            core.m_axis_tready.eq(self.o.ready),
        ]
        return m
