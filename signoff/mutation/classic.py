"""The mistakes that people make in this filter, as faults in its Verilog."""

from collections.abc import Iterator
from dataclasses import replace

from ...design import Design
from ...design.structure import Blend, ErrorSign
from ...hdl.export import Verilog
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...hdl.updates.blend import SPARE_BITS
from ..axes import Axis, axes
from ..faults import Fault, FaultyVerilog
from ..limits import step_can_clip
from ..wiring import late, on_axis
from .links import link_faults


def classic_faults(design: Design, verilog: Verilog) -> list[Fault]:
    """Those that the design has a place for: an LMS core has no mux B, for one."""
    core, faults = verilog.place().core, []
    for axis in axes(design.structure.parts):
        for kind in (_mux_faults, _truncations, _wraps, _late_regressor):
            own = kind(design, core, axis)
            faults += [replace(f, description=axis.named(f.description)) for f in own]
    return [*faults, *link_faults(design, core)]


def with_faults(verilog: Verilog, faults: list[Fault]) -> str:
    """The core, in which the plusarg `+mutant=N` turns on fault N, counted from 1."""
    source = FaultyVerilog(verilog)
    for number, fault in enumerate(faults, 1):
        source.seed(fault, when=f"mutant == {number}")
    return "\n".join(
        text.replace("\n);\n", f"\n);\n{PLUSARG_READER}", 1) if "mutant ==" in text else text
        for text in source.modules.values()
    )


PLUSARG_READER = """\
  reg [15:0] mutant;
  initial if (!$value$plusargs("mutant=%d", mutant)) mutant = 0;
"""


def _mux_faults(design: Design, core: Place, axis: Axis) -> Iterator[Fault]:
    if not design.structure.update.proportionate:
        return
    formats, muxes = design.formats, axis.block(core[Role.TAP], Role.MUXES)
    dropped = formats.sample.fraction
    if isinstance(design.structure.update, Blend):
        dropped = formats.product.fraction - formats.regressor_ssslms.fraction - SPARE_BITS
    if design.structure.step.protects:
        dropped = 0
    if dropped >= 0:  # ~(v − 1) is −v
        yield Fault(
            "two's complement in place of ones'",
            muxes / "w_times_x",
            f"{{w_negative}} ? {{sound}} - (64'd1 << {dropped}) : {{sound}}",
        )
    yield Fault(
        "mux B ignores revert_to_lms",
        muxes / "regressor",
        "{w_negative} && {revert_to_lms} ? ~{sound} : {sound}",
    )


def _truncations(design: Design, core: Place, axis: Axis) -> Iterator[Fault]:
    formats, step, tap = design.formats, design.structure.step, core[Role.TAP]
    if (bits := formats.update_shift) > 0:
        update = axis.block(tap, Role.WEIGHT_ADDER) / "update"
        if design.build.updates_late:  # sign and magnitude are rounded ahead of the weight adder
            update = tap[Role.UPDATE_MULTIPLIER] / "product"
        cut = f"{{sound}} >> {bits} << {bits}"
        yield Fault("the update is truncated, not rounded", update, cut)
    if (bits := formats.term.fraction - formats.sample.fraction) > 0:
        total = core[Role.ERROR] / "sum_value"
        cut = on_axis(total, axis, f"{{}} >> {bits} << {bits}")
        yield Fault("y is truncated, not rounded", total, cut)
    if step.follows_level or step.shift > 0:
        name, unit, _ = _scaling(design, core)
        yield Fault(
            f"{name} is truncated, not rounded", unit / ("round_up" + "_2" * axis.part), "1'b0"
        )


def _wraps(design: Design, core: Place, axis: Axis) -> Iterator[Fault]:
    error, tap, suffix = core[Role.ERROR], core[Role.TAP], axis.suffix
    yield Fault("a weight wraps", axis.block(tap, Role.WEIGHT_ADDER) / "overflow", "1'b0")
    yield Fault("y wraps", error / f"y{suffix}_saturated", f"plus_half{suffix} >> 1")
    if design.structure.lines.path:  # e is no difference, so it cannot wrap
        yield Fault("the update takes x unfiltered", tap / "second_in", "{x_in}")
    else:
        yield Fault("e wraps", error / f"e{suffix}_saturated", f"difference{suffix}")
    if step_can_clip(design.structure):
        name, unit, place = _scaling(design, core)
        yield Fault(f"{name} wraps", unit / f"out_of_range{place}{suffix}", "1'b0")


def _scaling(design: Design, core: Place) -> tuple[str, Place, str]:
    """What μ multiplies, in which unit, and the suffix of that product's nets."""
    if isinstance(design.structure.step, ErrorSign):
        return "μ·x", core[Role.SECOND_LINE], "_0"
    return "μ·e", core[Role.STEP], ""


def _late_regressor(design: Design, core: Place, axis: Axis) -> Iterator[Fault]:
    array, tap = design.build.array, core[Role.TAP]
    place = "at_regressor" if "at_regressor_valid" in tap.module.widths else "at_read_regressor"
    moves = f"filtering && {place}_valid" if array.time_shared else "advance"
    regressor = axis.block(tap, Role.MUXES) / "regressor"
    yield late("the regressor is one sample late", regressor, moves, array.taps_per_section)
