"""Room for the results in flight, so that backpressure never has to stop the pipeline."""

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .fixed import wire


class OutputQueue(wiring.Component):
    """Holds the results that wait. `reserve` claims a place if there is `room`; `push` fills it.

    `room` is a register, which keeps the two handshakes apart. A result is `valid` a clock
    after its `push`, or two if there is a ring to go through.
    """

    def __init__(self, bits: int, capacity: int) -> None:
        self._capacity = capacity
        super().__init__(
            {
                "room": Out(1, init=1),
                "reserve": In(1),
                "push": In(1),
                "result": In(bits),
                "valid": Out(1),
                "ready": In(1),
                "oldest": Out(bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        taken = wire(m, "taken", self.valid & self.ready)
        refill, result = self._alone(m, taken) if self._capacity == 1 else self._ring(m, taken)
        with m.If(taken):
            m.d.sync += self.valid.eq(0)
        with m.If(refill):
            m.d.sync += [self.valid.eq(1), self.oldest.eq(result)]
        return m

    def _alone(self, m: Module, taken: Value) -> tuple[Value, Value]:
        """The one place is claimed, filled and given up in turn."""
        m.d.sync += self.room.eq(taken | (self.room & ~self.reserve))
        return self.push, self.result

    def _ring(self, m: Module, taken: Value) -> tuple[Value, Value]:
        """When the output register takes a result, and which."""
        claimed = Signal(range(self._capacity + 1))
        with m.If(self.reserve & ~taken):
            m.d.sync += [claimed.eq(claimed + 1), self.room.eq(claimed != self._capacity - 1)]
        with m.If(taken & ~self.reserve):
            m.d.sync += [claimed.eq(claimed - 1), self.room.eq(1)]

        # One result waits in the output register, so the pointers can never lap each other.
        bits = ceil_log2(self._capacity)
        m.submodules.results = results = Memory(shape=len(self.result), depth=1 << bits, init=[])
        write, read = results.write_port(), results.read_port(domain="comb")
        write_at = Signal(bits)
        read_at = Signal(bits)
        m.d.comb += [
            write.addr.eq(write_at),
            write.data.eq(self.result),
            write.en.eq(self.push),
            read.addr.eq(read_at),
        ]
        refill = wire(m, "refill", (write_at != read_at) & (self.ready | ~self.valid))
        m.d.sync += [write_at.eq(write_at + self.push), read_at.eq(read_at + refill)]
        return refill, read.data
