"""The harness's Verilog for one design."""

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ...design import Design
from ...design.interface import FLAGS, Group, Port
from ...hdl.export import Verilog
from ...hdl.registers_map import register_map
from ...hdl.roles import Role
from ...hdl.top import top_ports
from .commands import Do, control_ports, layout
from .points import INSTANCE, Point
from .state import kept_state

TOP = "verify_harness"
NO_POWER_UP_VALUES = "no_power_up_values"
_REST_CLOCKS = 12

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
# Constants given to whole registers, as the generator writes them. A ROM's block is left alone.
_POWER_UP_BLOCK = re.compile(r"\binitial(?= begin\s+(?:\w+ = [\w']+;\s+)+end\b)")


def with_optional_power_up(verilog: str) -> str:
    """The same lines, in which a plusarg skips the registers' power-up values."""
    return _POWER_UP_BLOCK.sub(f'initial if (!$test$plusargs("{NO_POWER_UP_VALUES}"))', verilog)


def harness_source(
    design: Design,
    verilog: Verilog,
    tap_ports: Sequence[Port],
    points: Sequence[Point],
    wave_format: str,
    inside: tuple[str, ...] | None,
) -> str:
    interface, ports, fields = design.interface, top_ports(design), layout(design)
    status = interface.ports_in(Group.STATUS)
    outputs = [port.name for port in ports if port.direction == "out"]
    top = verilog.place(INSTANCE, *inside or ())
    skippers = () if inside is None else top.all(Role.SKIPPING)
    state = () if inside is None else kept_state(design.structure)
    return _templates.get_template("harness.v.j2").render(
        top=TOP,
        design=design,
        interface=interface,
        instance=INSTANCE,
        core=verilog.place(INSTANCE).core,
        timing=design.timing,
        ports=ports,
        outputs=outputs,
        held_outputs=["m_axis_tdata", "m_axis_tlast", *(port.name for port in status)],
        tap_module=verilog.tap.name,
        tap_ports=tap_ports,
        field=interface.field_bits,
        controls=control_ports(design),
        status=status,
        results=interface.fields_out,
        rest_clocks=_REST_CLOCKS + len(design.structure.error.learning_stages),
        flags=FLAGS,
        registers=register_map(design),
        does={action.name: action.bit_length() - 1 for action in Do},
        fields={name: 8 * fields[name].itemsize for name in fields.names or ()},
        command_bytes=fields.itemsize,
        points=points,
        skippers=[(unit, unit[Role.UPDATE_MULTIPLIER]) for unit in skippers],
        state=[(kept, kept.place(top)) for kept in state],
        wave_format=wave_format,
    )
