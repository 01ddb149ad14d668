"""What a design's Verilog has at its top."""

from amaranth.lib import wiring

from ..design import Design
from .core import Core
from .datapath import TapFactory
from .ports import CLOCK_PORTS, Port, core_ports


def make_top(design: Design, make_tap: TapFactory | None = None) -> wiring.Component:
    return Core(design, make_tap)


def top_ports(design: Design) -> list[Port]:
    return [*CLOCK_PORTS, *core_ports(design)]
