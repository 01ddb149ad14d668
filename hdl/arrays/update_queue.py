"""The updates in flight in a pipelined core."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.build import Pipelined
from ...design.structure import Structure
from .. import signatures
from ..sample_queue import sample_queue
from ..words import word


class UpdateQueue(wiring.Component):
    """Each μ·e arrives by the clock and leaves by the beat, so stalls never change a result.

    A beat's μ·e must arrive fewer than `beats` clocks after its `start`. It is due from the clock
    after the `start` of the beat `beats` later. Its `adapt` and `leak` are due with the `start` of
    the beat `update_delay` samples later. `drop` cancels all that is waiting.
    """

    def __init__(self, structure: Structure, array: Pipelined) -> None:
        self._leak = structure.schedule.leak
        self._delay = structure.schedule.update_delay // array.samples_per_beat
        self.beats = self._delay - len(array.tap_stages)
        mu_e = word(structure.formats.gain_lms, structure.parts)
        mode = signatures.only(signatures.mode(structure), "adapt", "leak")
        super().__init__(
            {
                "start": In(1),
                "mode": In(mode),
                "mu_e": In(signatures.strobed(mu_e)),
                "drop": In(1),
                "due": Out(wiring.Signature({"mu_e": Out(mu_e), **mode.members})),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        oldest = sample_queue(m, self.mu_e.value, self.mu_e.valid, self.start, self.beats)
        adapts = Signal(self._delay)
        m.d.comb += self.due.adapt.eq(self.start & adapts[-1])
        with m.If(self.start):
            m.d.sync += [
                adapts.eq(Cat(self.mode.adapt, adapts)),
                self.due.mu_e.eq(Mux(adapts[self.beats - 1], oldest, 0)),
            ]
        with m.If(self.drop):
            m.d.sync += adapts.eq(0)
        if self._leak:
            turn_bits = self._leak.turn_bits
            leaks = Signal(len(adapts) * turn_bits)
            with m.If(self.start):
                m.d.sync += leaks.eq(Cat(self.mode.leak, leaks))
            m.d.comb += self.due.leak.eq(leaks[-turn_bits:])
        return m
