"""Update multipliers that stand still when their product must round to zero.

A signed value whose `size` has its highest bit at place j lies within ±2^j. So a product lies
within ±2^(j+k), and up to half a weight's LSB it rounds to zero, since ties go to even. One mask,
made from μ·e, marks the places j at which a regressor is large enough to matter.
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ....design.formats import Formats
from ...fixed import magnitude, wire
from ...multiplier import Multiplier, multiplier_ports
from ...roles import Role, add_block
from ...stages import StageNames
from .none import NoSkipping


def size(value: Value) -> Value:
    return Cat(value[-1], magnitude(value))


class SkippingMultiplier(wiring.Component):
    """The update multiplier, which gets zeros for operands if their product would round to zero."""

    def __init__(self, formats: Formats, stages: StageNames, gated: bool, **ports: Any) -> None:
        self.formats, self._gated, bits = formats, gated, formats.gain_lms.bits
        self.multiplier = Multiplier(bits, bits, stages, gated)
        super().__init__(multiplier_ports(bits, bits, gated) | {"mask": In(bits)} | ports)

    def size(self, regressor: Value) -> Value:
        return size(regressor)

    def multiply(self, m: Module, regressor: Value) -> Value:
        multiplier = add_block(m, Role.UPDATE_MULTIPLIER, self.multiplier)
        regressor = wire(m, "regressor", regressor)
        matters = wire(m, "matters", (self.size(regressor) & self.mask).any())
        m.d.comb += [
            multiplier.a.eq(Mux(matters, regressor, 0)),
            multiplier.b.eq(Mux(matters, self.b, 0)),
        ]
        if self._gated:
            m.d.comb += multiplier.advance.eq(self.advance)
        return multiplier.product

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.comb += self.product.eq(self.multiply(m, self.a))
        return m


class Skipping(NoSkipping):
    @property
    def shared(self) -> dict[str, Any]:
        return {"skip_mask": Out(self.bits)}

    def share(self, m: Module, update: dict[str, Value]) -> dict[str, Value]:
        """Bit j of the mask is high if a regressor within ±2^j might change a weight."""
        mu_e = wire(m, "mu_e_size", size(update["mu_e"]))
        lowest = [max(self.formats.update_shift - place, 0) for place in range(self.bits)]
        mask = Cat(mu_e[k:].any() if k < self.bits else Const(0, 1) for k in lowest)
        return update | {"skip_mask": wire(m, "skip_mask", mask)}

    def add_multiplier(self, m: Module, tap: Any, stages: StageNames, gated: bool) -> Any:
        """A block with the ports of the tap's update multiplier, whose product rounds alike."""
        multiplier = add_block(m, Role.SKIPPING, SkippingMultiplier(self.formats, stages, gated))
        m.d.comb += multiplier.mask.eq(tap.skip_mask)
        return multiplier
