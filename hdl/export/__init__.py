"""The core as one self-contained Verilog-2005 file."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from amaranth import Module
from amaranth.lib import wiring

from ...common.errors import InputError
from ...design import Design
from ..arrays import array_class
from ..roles import Role
from ..top import make_top
from .header import header
from .hierarchy import Place, VerilogModule
from .verilog.module import SEPARATOR, write_module

MAX_SECTIONS = 8192
"""So many take about a minute to write."""

_WAIVERS = """\
// Two lint rules are waived, for this file alone:
/* verilator lint_save */
// it holds all of the core's modules, not one;
/* verilator lint_off DECLFILENAME */
// and sign-extension bits, rounded-off bits and the last tap's x_out go nowhere.
/* verilator lint_off UNUSEDSIGNAL */
"""


@dataclass(frozen=True)
class Verilog:
    text: str
    top: VerilogModule

    @property
    def tap(self) -> VerilogModule:
        """The one module of which every tap section is an instance."""
        return self.place()[Role.TAP].module

    @property
    def adder_trees(self) -> list[str]:
        """The names of the modules that sum over the taps."""
        roles = Role.ADDER_TREE, Role.MAGNITUDE_TREE
        return [tree.module.name for role in roles for tree in self.place().all(role)]

    def place(self, *path: str) -> Place:
        """The top module, as an instance at `path`."""
        return Place(path, self.top)


def tap_module(design: Design) -> str:
    return f"{design.name}{SEPARATOR}tap"


class _TapInstance(wiring.Component):
    """Stands in for a tap, which is elaborated and written only once."""

    def elaborate(self, platform: Any) -> Module:
        return Module()


def require_exportable(design: Design) -> None:
    array = design.build.array
    if array.sections > MAX_SECTIONS:
        raise InputError(
            f"a {array.name} core of {array.sections:,} taps is too large to generate (the limit "
            f"is {MAX_SECTIONS:,}): use fewer taps, or --set architecture=folded"
        )


# The stages of one command each ask for the same core, and a large one takes many seconds.
@lru_cache(maxsize=4)
def export(design: Design) -> Verilog:
    """One design and one release give the same text anywhere."""
    require_exportable(design)
    section = array_class(design.build).section(design.structure, design.build)
    tap = write_module(tap_module(design), section)
    core = make_top(design, lambda: _TapInstance(section.signature))
    top = write_module(design.name, core, {_TapInstance: tap})
    in_tap = tap.with_submodules()
    modules = [module for module in top.with_submodules() if module not in in_tap] + in_tap
    texts = [header(design), _WAIVERS, *(module.text for module in modules)]
    return Verilog("\n".join([*texts, "/* verilator lint_restore */\n"]), top)


def to_verilog(design: Design) -> str:
    return export(design).text
