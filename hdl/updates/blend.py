"""The blend, the paper's eq. 2."""

from typing import Any

from amaranth import Module, Mux

from ...design.formats import Formats
from ..fixed import drop_bits, saturate, wire
from ..tap import Muxes
from .lms import lms_regressor

SPARE_BITS = 2
"""The sum has this many more fraction bits than the regressor, and is then rounded."""


class Blend(Muxes):
    """The regressor is x while `revert_to_lms` is high, and otherwise |w|·x + ε·x."""

    def __init__(self, formats: Formats, epsilon_shift: int) -> None:
        self._epsilon_shift = epsilon_shift
        super().__init__(formats)

    def elaborate(self, platform: Any) -> Module:
        m, formats = Module(), self.formats
        fraction = formats.regressor_ssslms.fraction + SPARE_BITS
        w_times_x = drop_bits(self.w_times_x, formats.product.fraction - fraction)
        mux_b = wire(m, "mux_b", Mux(self.w_negative, ~w_times_x, w_times_x))
        epsilon_x = drop_bits(self.x, formats.sample.fraction + self._epsilon_shift - fraction)
        total = wire(m, "blend", mux_b + (epsilon_x + (1 << SPARE_BITS - 1)))
        blend, _ = saturate(m, "blend", drop_bits(total, SPARE_BITS), len(self.regressor))
        x = lms_regressor(formats, self.x)
        m.d.comb += self.regressor.eq(Mux(self.revert_to_lms, x, blend))
        return m
