"""What a design's Verilog has at its top."""

from amaranth.lib import wiring

from ..design import Design
from .core import Core
from .datapath import TapFactory
from .ports import CLOCK_PORTS, Port, core_ports
from .registers import RegisteredCore, registered_core_ports


def make_top(design: Design, make_tap: TapFactory | None = None) -> wiring.Component:
    return (RegisteredCore if design.registers else Core)(design, make_tap)


def top_ports(design: Design) -> list[Port]:
    return [*CLOCK_PORTS, *(registered_core_ports if design.registers else core_ports)(design)]
