"""The sticky saturation flags."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from ..design.build import Array
from ..design.interface import Interface
from . import signatures
from .words import any_of


class Flags(wiring.Component):
    """Remembers that y, e or μ·e was clipped, or that a weight refused an update."""

    def __init__(self, interface: Interface, array: Array) -> None:
        self._array = array
        event = signatures.outputs(restart=1, **({"done": 1} if array.overlapped else {}))
        self.outer = interface.named("saturated", "clear_saturated")
        clips = signatures.outputs(y_clipped=1, e_clipped=1)
        super().__init__(
            {
                "result": In(signatures.outputs(valid=1, y_clipped=1, e_clipped=1)),
                **signatures.earlier("result", In(clips), interface.samples_per_beat),
                "mu_e_clipped": In(1),
                "weight_refused": In(1),
                "event": In(event),
                **signatures.members(self.outer),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, result, clear = Module(), self.result, self.event.restart
        beat = signatures.in_beat(self, "result")
        raised = Cat(
            result.valid & any_of([each.y_clipped for each in beat]),
            result.valid & any_of([each.e_clipped for each in beat]),
            self.mu_e_clipped,
            self.weight_refused,
        )
        kept = Mux(self.clear_saturated, 0, self.saturated)
        if self._array.overlapped:
            # Until a restart is over, power-up values may still be on their way from the taps.
            restarting = Signal(init=1)
            m.d.sync += restarting.eq(clear | (restarting & ~self.event.done))
            clear |= restarting
        m.d.sync += self.saturated.eq(Mux(clear, 0, kept | raised))
        return m
