"""The core behind `amaranth.lib.stream` interfaces, for use inside an Amaranth design."""

from typing import Any

from amaranth import Cat, Module, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .fixed import shape
from .top import make_top
from .words import split


class AdaptiveFilter(wiring.Component):
    """Takes `x` (one for each input), `d` and `last` on `i`, and gives `y`, `e` and `last` on `o`.

    A complex sample has the fields `i` and `q`. With several samples a symbol or a clock, `x` has
    all of a beat's, oldest first. With several a clock, `d`, `y` and `e` are arrays too.

    Every other port is on `core`, such as `core.freeze`; one left alone has its default.
    """

    def __init__(self, design: Design) -> None:
        self.core, self._interface = make_top(design), design.interface
        lines, per_beat = design.structure.lines, design.interface.samples_per_beat
        sample: Any = shape(design.formats.sample)
        if lines.parts > 1:
            sample = data.StructLayout({"i": sample, "q": sample})
        x = data.ArrayLayout(sample, per_beat * lines.columns // lines.parts)
        each = data.ArrayLayout(sample, per_beat) if per_beat > 1 else sample
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout({"x": x, "d": each, "last": 1}))),
                "o": Out(stream.Signature(data.StructLayout({"y": each, "e": each, "last": 1}))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, interface = Module(), self._interface
        m.submodules.core = core = self.core
        taken, given, lines = self.i.payload, self.o.payload, interface.lines
        x, d = self._codes(taken.x), self._codes(taken.d)
        codes = []
        for sample in range(interface.samples_per_beat):
            codes += x[sample * lines.columns :][: lines.columns]
            codes += d[sample * lines.parts :][: lines.parts]
        fields = [Signal(signed(interface.field_bits), name=name) for name in interface.fields_in]
        m.d.comb += [field.eq(code) for field, code in zip(fields, codes, strict=True)]
        for field in interface.fields_out:
            if field.port == "m_axis_tdata":
                port = self._codes(given[field.output])[field.sample * lines.parts + field.part]
                m.d.comb += port.eq(core.m_axis_tdata[field.low :])
        m.d.comb += [
            core.s_axis_tdata.eq(Cat(fields)),
            core.s_axis_tlast.eq(taken.last),
            core.s_axis_tvalid.eq(self.i.valid),
            self.i.ready.eq(core.s_axis_tready),
            given.last.eq(core.m_axis_tlast),
            self.o.valid.eq(core.m_axis_tvalid),
            core.m_axis_tready.eq(self.o.ready),
        ]
        return m

    def _codes(self, member: Any) -> list[Value]:
        value = Value.cast(member)
        return split(value, len(value) // self._interface.sample.bits)
