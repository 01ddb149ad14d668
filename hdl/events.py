"""Restarts, weight loads and weight reads, each placed between two samples."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.interface import Interface
from ..design.structure import Structure
from . import signatures
from .fixed import shape, wire


class Events(wiring.Component):
    """Takes a strobe while `busy` is low, waits for the samples `in_flight`, and passes it on.

    Of simultaneous strobes, a restart wins over a load, and a load over a read. Reset leaves a
    restart waiting, with `flush`: that is how one clock of it reaches every weight and RAM.
    """

    def __init__(self, structure: Structure, interface: Interface) -> None:
        self._weight_access = interface.weight is not None
        weight_port = ("weight_address", "weight_wdata", "weight_rdata")
        self.outer = interface.named(*interface.strobes, *weight_port, "busy")
        event = Out(signatures.event(structure, self._weight_access))
        ports = signatures.members(self.outer) | {"in_flight": In(1), "event": event}
        if structure.feedback and self._weight_access:
            # Each of the two gives zero for an address that is not its own.
            ports["feedback_rdata"] = In(shape(structure.formats.weight))
        super().__init__(ports)

    def elaborate(self, platform: Any) -> Module:
        m, event = Module(), self.event
        clear = wire(m, "clear_to_go", ~self.in_flight)

        def waiting(name: str, strobe: Signal, after_reset: bool = False) -> Signal:
            waits = Signal(init=after_reset, name=f"{name}_waits")
            m.d.comb += strobe.eq(waits & clear)
            with m.If(clear):
                m.d.sync += waits.eq(0)
            return waits

        serving = Signal(init=1)
        m.d.comb += self.busy.eq(serving)
        with m.If(event.done):
            m.d.sync += serving.eq(0)
        restart = waiting("restart", event.restart, after_reset=True)
        waiting("flush", event.flush, after_reset=True)
        with m.If(~serving & self.restart):
            m.d.sync += [serving.eq(1), restart.eq(1)]

        if self._weight_access:
            load, read = waiting("load", event.load), waiting("read", event.read)
            rdata = event.rdata
            if "feedback_rdata" in self.signature.members:
                rdata |= self.feedback_rdata
            m.d.comb += self.weight_rdata.eq(rdata)
            with m.If(~serving & ~self.restart & (self.weight_load | self.weight_read)):
                m.d.sync += [
                    serving.eq(1),
                    load.eq(self.weight_load),
                    read.eq(~self.weight_load),
                    event.address.eq(self.weight_address),
                    event.wdata.eq(self.weight_wdata),
                ]
        return m
