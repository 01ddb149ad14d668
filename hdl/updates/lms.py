"""Plain LMS, the paper's eq. 1."""

from typing import Any

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.formats import Format, Formats
from ..fixed import drop_bits, shape


def lms_regressor(formats: Formats, x: Value) -> Value:
    return drop_bits(x, formats.sample.fraction - formats.regressor_lms.fraction)


class Lms(wiring.Component):
    """In place of muxes D and B: the regressor is always x, in the update path's format."""

    def __init__(self, x: Format, regressor: Format) -> None:
        self._dropped = x.fraction - regressor.fraction
        super().__init__({"x": In(shape(x)), "regressor": Out(shape(regressor))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.comb += self.regressor.eq(drop_bits(self.x, self._dropped))
        return m
