"""What a design's Verilog has at its top."""

from amaranth.lib import wiring

from ..design import Design
from ..design.interface import CLOCK_PORTS, Port
from .arrays.base import TapFactory
from .core import Core
from .registers import RegisteredCore, registered_core_ports


def make_top(design: Design, make_tap: TapFactory | None = None) -> wiring.Component:
    return (RegisteredCore if design.build.bus else Core)(design, make_tap)


def top_ports(design: Design) -> list[Port]:
    ports = registered_core_ports(design) if design.build.bus else design.interface.ports
    return [*CLOCK_PORTS, *ports]
