"""The updates in flight in a pipelined core."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design import Design
from .tap import PIPELINE_STAGES


class UpdateQueue(wiring.Component):
    """Gains arrive by the clock and leave by the sample, so stalls never change a result.

    A sample's gain must arrive fewer than `samples` clocks after its `start`. It is on `due_gain`
    from the clock after the `start` of the sample `samples` later. `due_adapt` and `due_leak`
    pulse with the `start` of the sample `update_delay` later. `drop` cancels all that is waiting.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self.samples = design.timing.update_delay - PIPELINE_STAGES
        gain = signed(design.weight_bits)
        super().__init__(
            {
                "start": In(1),
                "adapt": In(1),
                "leak": In(1),
                "gain": In(gain),
                "gain_valid": In(1),
                "drop": In(1),
                "due_gain": Out(gain),
                "due_adapt": Out(1),
                "due_leak": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits = ceil_log2(self.samples)
        m.submodules.gains = gains = Memory(shape=self.gain.shape(), depth=1 << bits, init=[])
        write, read = gains.write_port(), gains.read_port(domain="comb")
        write_at = Signal(bits)
        read_at = Signal(bits, init=-self.samples % (1 << bits))
        adapts = Signal(self._design.timing.update_delay)
        leaks = Signal.like(adapts)
        m.d.comb += [
            write.addr.eq(write_at),
            write.data.eq(self.gain),
            write.en.eq(self.gain_valid),
            read.addr.eq(read_at),
            self.due_adapt.eq(self.start & adapts[-1]),
        ]
        with m.If(self.gain_valid):
            m.d.sync += write_at.eq(write_at + 1)
        with m.If(self.start):
            m.d.sync += [
                read_at.eq(read_at + 1),
                adapts.eq(Cat(self.adapt, adapts)),
                self.due_gain.eq(Mux(adapts[self.samples - 1], read.data, 0)),
            ]
            if self._design.leak:
                m.d.sync += leaks.eq(Cat(self.leak, leaks))
        with m.If(self.drop):
            m.d.sync += adapts.eq(0)
        m.d.comb += self.due_leak.eq(leaks[-1])
        return m
