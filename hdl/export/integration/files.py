"""Instantiation templates, a FuseSoC core file, a clock constraint, and the registers' files."""

from importlib.metadata import version
from pathlib import Path

import jinja2

from ....common.errors import InputError
from ....design import Design
from ....design.interface import Group
from ...registers_map import register_map
from ...top import top_ports

_CLOCK_RANGE_MHZ = (0.001, 10_000)
_WIRED_THROUGH = (Group.CLOCK, Group.STREAM, Group.STATUS, Group.BUS)

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def integration_files(design: Design, clock_mhz: float | None = None) -> dict[str, tuple[str, str]]:
    """For each kind of file, its name and its text."""
    if clock_mhz is None:
        clock_mhz = design.build.array.typical_clock_mhz
    low, high = _CLOCK_RANGE_MHZ
    if not low <= clock_mhz <= high:
        raise InputError(f"the clock is in MHz, from {low} to {high:,}: {clock_mhz:g} is not")
    endings = {
        "verilog_template": "_instance.v",
        "vhdl_template": "_instance.vhd",
        "constraints": ".sdc",
        "fusesoc": ".core",
    }
    if design.build.bus:
        endings |= {"header": "_registers.h", "register_table": "_registers.md"}
    ports = top_ports(design)
    context = {
        "design": design,
        "name": design.name,
        "version": version("ssslms"),
        "ports": ports,
        "wired": [port for port in ports if port.group in _WIRED_THROUGH],
        "clock_mhz": clock_mhz,
        "registers": register_map(design),
    }
    return {
        kind: (design.name + ending, _templates.get_template(f"name{ending}.j2").render(context))
        for kind, ending in endings.items()
    }
