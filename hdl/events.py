"""Restarts, weight loads and weight reads, each placed between two samples."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .datapath import address_bits
from .fixed import shape, wire


class Events(wiring.Component):
    """Takes a request while `busy` is low, waits for the samples `in_flight`, and strobes it.

    Of simultaneous requests, a restart wins over a load, and a load over a read. Reset leaves a
    restart waiting, with `flush`: that is how one clock of it reaches every weight and RAM.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        address, weight = address_bits(design), shape(design.formats.weight)
        super().__init__(
            {
                "restart_request": In(1),
                "load_request": In(1),
                "read_request": In(1),
                "requested_address": In(address),
                "requested_weight": In(weight),
                "busy": Out(1, init=1),
                "in_flight": In(1),
                "restart": Out(1),
                "flush": Out(1),
                "load": Out(1),
                "read": Out(1),
                "address": Out(address),
                "load_weight": Out(weight),
                "event_done": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        waits = {
            name: Signal(init=name in ("restart", "flush"), name=f"{name}_waits")
            for name in ("restart", "flush", "load", "read")
        }
        clear = wire(m, "clear_to_go", ~self.in_flight)
        for name, waiting in waits.items():
            if self._design.weight_access or name in ("restart", "flush"):
                m.d.comb += getattr(self, name).eq(waiting & clear)
                with m.If(clear):
                    m.d.sync += waiting.eq(0)

        with m.If(self.event_done):
            m.d.sync += self.busy.eq(0)
        with m.If(~self.busy):
            with m.If(self.restart_request):
                m.d.sync += [self.busy.eq(1), waits["restart"].eq(1)]
            if self._design.weight_access:
                with m.Elif(self.load_request | self.read_request):
                    m.d.sync += [
                        self.busy.eq(1),
                        waits["load"].eq(self.load_request),
                        waits["read"].eq(~self.load_request),
                        self.address.eq(self.requested_address),
                        self.load_weight.eq(self.requested_weight),
                    ]
        return m
