"""The mistakes that people make in this filter, as faults in its Verilog."""

from ...design import Design
from ...design.structure import Blend
from ...hdl.export import Verilog
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...hdl.updates.blend import SPARE_BITS
from ..faults import Fault, FaultyVerilog


def classic_faults(design: Design, verilog: Verilog) -> list[Fault]:
    """Those that the design has a place for: an LMS core has no mux B, for one."""
    core = verilog.place().core
    faults = [*_truncations(design, core), *_wraps(design, core), _late_regressor(design, core)]
    return (
        [*_mux_faults(design, core), *faults] if design.structure.update.proportionate else faults
    )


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


def _mux_faults(design: Design, core: Place) -> list[Fault]:
    formats, muxes = design.formats, core[Role.MUXES]
    dropped = formats.sample.fraction
    if isinstance(design.structure.update, Blend):
        dropped = formats.product.fraction - formats.regressor_ssslms.fraction - SPARE_BITS
    if design.structure.step.protects:
        dropped = 0
    # ~(v − 1) is −v.
    twos = Fault(
        "two's complement in place of ones'",
        muxes / "w_times_x",
        f"{{w_negative}} ? {{sound}} - (64'd1 << {dropped}) : {{sound}}",
    )
    ignoring = Fault(
        "mux B ignores revert_to_lms",
        muxes / "regressor",
        "{w_negative} && {revert_to_lms} ? ~{sound} : {sound}",
    )
    return [twos, ignoring] if dropped >= 0 else [ignoring]


def _truncations(design: Design, core: Place) -> list[Fault]:
    formats, step = design.formats, design.structure.step
    update = core[Role.WEIGHT_ADDER] / "update"
    if design.build.updates_late:  # sign and magnitude are rounded ahead of the weight adder
        update = core[Role.UPDATE_MULTIPLIER] / "product"
    dropped = {
        "the update": (update, formats.update_shift),
        "y": (core[Role.ERROR] / "sum_value", formats.term.fraction - formats.sample.fraction),
    }
    faults = [
        Fault(f"{name} is truncated, not rounded", net, f"{{sound}} >> {bits} << {bits}")
        for name, (net, bits) in dropped.items()
        if bits > 0
    ]
    if step.follows_level or step.shift > 0:
        faults.append(Fault("μ·e is truncated, not rounded", core[Role.STEP] / "round_up", "1'b0"))
    return faults


def _wraps(design: Design, core: Place) -> list[Fault]:
    if design.structure.lines.path:  # e is no difference, so it cannot wrap
        other = Fault("the update takes x unfiltered", core[Role.TAP] / "second_in", "{x_in}")
    else:
        other = Fault("e wraps", core[Role.ERROR] / "e_saturated", "difference")
    return [
        Fault("a weight wraps", core[Role.WEIGHT_ADDER] / "overflow", "1'b0"),
        Fault("y wraps", core[Role.ERROR] / "y_saturated", "plus_half >> 1"),
        other,
        Fault("μ·e wraps", core[Role.STEP] / "out_of_range", "1'b0"),
    ]


def _late_regressor(design: Design, core: Place) -> Fault:
    array, regressor = design.build.array, core[Role.MUXES] / "regressor"
    place = "at_read_regressor" if design.structure.lines.path else "at_regressor"
    moves = f"filtering && {place}_valid" if array.time_shared else "advance"
    last = array.taps_per_section - 1
    return Fault(
        "the regressor is one sample late",
        regressor,
        "late[late_at]",
        f"reg [{regressor.width - 1}:0] late [0:{last}]; reg [15:0] late_at = 0; "
        f"always @(posedge clk) if ({moves}) begin late[late_at] <= {{sound}}; "
        f"late_at <= late_at == {last} ? 0 : late_at + 1; end",
    )
