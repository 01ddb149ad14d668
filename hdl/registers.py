"""The core behind its register bank."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring

from ..design import Design
from ..design.interface import Group, Port
from .arrays.base import TapFactory
from .bus.axi_lite import RegisterBank, bus_ports
from .core import Core
from .meter import PowerMeter
from .registers_map import register_map
from .roles import Role, add_block
from .signatures import forward, in_beat, members


def registered_core_ports(design: Design) -> list[Port]:
    kept = design.interface.ports_in(Group.STREAM, Group.PIN, Group.STATUS)
    return kept + bus_ports(register_map(design))


class RegisteredCore(wiring.Component):
    """The adaptive filter, with its settings, flags, meter and weights behind an AXI4-Lite bank.

    The streams keep the timing of `Core`. docs/integration.md has the registers.
    """

    def __init__(self, design: Design, make_tap: TapFactory | None = None) -> None:
        self.design, self._make_tap = design, make_tap
        super().__init__(members(registered_core_ports(design)))

    def elaborate(self, platform: Any) -> Module:
        m, interface = Module(), self.design.interface
        bank = add_block(m, Role.REGISTER_BANK, RegisterBank(register_map(self.design), interface))
        meter = add_block(m, Role.POWER_METER, PowerMeter(interface))
        core = add_block(m, Role.CORE, Core(self.design, self._make_tap, meter.watched))
        for ends in zip(in_beat(core, "result"), in_beat(meter, "result"), strict=True):
            wiring.connect(m, *ends)
        wiring.connect(m, meter.readings, bank.readings)
        m.d.comb += meter.clear.eq(bank.restarting)
        forward(m, self, bank, bank.outer)
        forward(m, bank, core, bank.banked)
        forward(m, self, core, interface.ports_in(Group.STREAM, Group.STATUS))
        for pin in interface.pins:
            level, bit = getattr(self, pin.name), bank.control[pin.bit]
            m.d.comb += getattr(core, pin.name).eq(level & ~bit if pin.default else level | bit)
        if interface.weight:
            m.d.comb += [
                core.s_axis_tvalid.eq(self.s_axis_tvalid & ~bank.hold),
                self.s_axis_tready.eq(core.s_axis_tready & ~bank.hold),
            ]
        return m
