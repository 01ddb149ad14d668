"""The core as one self-contained Verilog-2005 file."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring

from ..design import Design
from .core import tap_class
from .header import header
from .top import make_top
from .verilog.module import SEPARATOR, write_module

_WAIVERS = """\
// Two lint rules are waived, for this file alone:
/* verilator lint_save */
// it holds all of the core's modules, not one;
/* verilator lint_off DECLFILENAME */
// and sign-extension bits, rounded-off bits and the last tap's x_out go nowhere.
/* verilator lint_off UNUSEDSIGNAL */
"""


def tap_module(design: Design) -> str:
    return f"{design.name}{SEPARATOR}tap"


class _TapInstance(wiring.Component):
    """Stands in for a tap, which is elaborated and written only once."""

    def __init__(self, design: Design) -> None:
        super().__init__(tap_class(design).ports(design))

    def elaborate(self, platform: Any) -> Module:
        return Module()


def to_verilog(design: Design) -> str:
    """One design and one release give the same text anywhere."""
    tap = write_module(tap_module(design), tap_class(design)(design))
    top = write_module(design.name, make_top(design, _TapInstance), {_TapInstance: tap})
    return "\n".join(
        [header(design), _WAIVERS, top.text, tap.text, "/* verilator lint_restore */\n"]
    )
