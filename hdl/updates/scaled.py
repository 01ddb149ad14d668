"""A protected core's regressors, which a shared shift keeps at one level whatever those of x and
of the weights."""

from typing import Any

from amaranth import Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, overflows, shape, wire
from ..stages import delayed
from ..tap import Muxes

STAGES = ("blend", "scale")


def _shifts(structure: Structure) -> dict[str, Any]:
    shifts = signatures.only(signatures.scaling(structure), "epsilon_shift", "regressor_shift")
    return dict(shifts.flip().members)


def _epsilon_x(m: Module, block: Any) -> Value:
    bits = len(block.x) + len(block.regressor)
    return wire(m, "epsilon_x", block.x << block.epsilon_shift, signed(bits))


def _scale(m: Module, block: Any, exact: Value) -> None:
    bits = len(block.regressor)
    exact = wire(m, "exact", exact, signed(len(block.x) + bits))
    exact = drop_bits(
        delayed(m, "exact_after_blend", exact), -block.formats.regressor_lms.fraction - 1
    )
    halves = wire(m, "halves", exact >> block.regressor_shift)
    # What is past the range needs only its sign from here on.
    low = delayed(m, "halves_after_scale", halves[: bits + 1].as_signed())
    over = delayed(m, "over_after_scale", overflows(halves, bits + 1))
    negative = delayed(m, "negative_after_scale", halves[-1])
    plus_half = wire(m, "plus_half", low + 1, low.shape())
    limited = wire(m, "limited", over | (plus_half[-1] & ~negative))
    rail = Mux(negative, -(1 << bits - 1), (1 << bits - 1) - 1)
    m.d.comb += block.regressor.eq(Mux(limited, rail, drop_bits(plus_half, 1)))


class ScaledMuxes(Muxes):
    """The regressor is ε·x while `revert_to_lms` is high, and otherwise |w|·x, to which a blend
    adds ε·x. It is scaled and limited, and comes two clocks late."""

    def __init__(self, structure: Structure) -> None:
        self._blends = not structure.update.vanishes_at_zero
        super().__init__(structure.formats, **_shifts(structure))

    def elaborate(self, platform: Any) -> Module:
        m, product = Module(), self.w_times_x
        mux_b = wire(m, "mux_b", Mux(self.w_negative, ~product, product))
        epsilon_x = _epsilon_x(m, self)
        if self._blends:
            _scale(m, self, wire(m, "proportionate", Mux(self.revert_to_lms, 0, mux_b)) + epsilon_x)
        else:
            _scale(m, self, Mux(self.revert_to_lms, epsilon_x, mux_b))
        return m


class ScaledLms(wiring.Component):
    """The regressor is always ε·x. It is scaled and limited, and comes two clocks late."""

    def __init__(self, structure: Structure) -> None:
        self.formats = structure.formats
        x, regressor = shape(structure.formats.sample), shape(structure.formats.regressor_lms)
        super().__init__({"x": In(x), **_shifts(structure), "regressor": Out(regressor)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        _scale(m, self, _epsilon_x(m, self))
        return m
