"""The mistakes that people make in this filter, as faults in its Verilog."""

from ...design import Design
from ...hdl.faults import Fault, Source
from ...hdl.skip import waits_a_clock

_TAP = "datapath.tap_0"


def classic_faults(design: Design) -> list[Fault]:
    """Those that the design has a place for: an LMS core has no mux B, for one."""
    faults = [*_truncations(design), *_wraps(), _late_regressor(design)]
    return faults if design.update == "lms" else [*_mux_faults(design), *faults]


def with_faults(design: Design, faults: list[Fault]) -> str:
    """The core, in which the plusarg `+mutant=N` turns on fault N, counted from 1."""
    source = Source(design)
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


def _mux_faults(design: Design) -> list[Fault]:
    formats = design.formats
    dropped = formats.sample.fraction
    if design.update == "blend":
        dropped = formats.product.fraction - formats.regressor_ssslms.fraction - 2
    # ~(v − 1) is −v.
    twos = Fault(
        "two's complement in place of ones'",
        f"{_TAP}.muxes.w_times_x",
        f"{{w_negative}} ? {{sound}} - (64'd1 << {dropped}) : {{sound}}",
    )
    ignoring = Fault(
        "mux B ignores revert_to_lms",
        f"{_TAP}.muxes.regressor",
        "{w_negative} && {revert_to_lms} ? ~{sound} : {sound}",
    )
    return [twos, ignoring] if dropped >= 0 else [ignoring]


def _truncations(design: Design) -> list[Fault]:
    formats = design.formats
    # A tap that holds its operands as sign and magnitude rounds ahead of the weight adder.
    unrounded = "update_multiplier.product" if waits_a_clock(design) else "weight_adder.update"
    dropped = {
        "the update": (f"{_TAP}.{unrounded}", formats.update_shift),
        "y": ("error.total", formats.term.fraction - formats.sample.fraction),
    }
    faults = [
        Fault(f"{name} is truncated, not rounded", path, f"{{sound}} >> {bits} << {bits}")
        for name, (path, bits) in dropped.items()
        if bits > 0
    ]
    if design.normalise or design.steps.gain_shift > 0:
        faults.append(Fault("μ·e is truncated, not rounded", "gain_former.round_up", "1'b0"))
    return faults


def _wraps() -> list[Fault]:
    return [
        Fault("a weight wraps", f"{_TAP}.weight_adder.overflow", "1'b0"),
        Fault("y wraps", "error.y_saturated", "plus_half >> 1"),
        Fault("e wraps", "error.e_saturated", "difference"),
        Fault("μ·e wraps", "gain_former.out_of_range", "1'b0"),
    ]


def _late_regressor(design: Design) -> Fault:
    depth, folded = design.timing.taps_per_lane, design.architecture == "folded"
    moves = "filtering && valid[$bits(valid) - 1]" if folded else "advance"
    return Fault(
        "the regressor is one sample late",
        f"{_TAP}.muxes.regressor",
        "late[late_at]",
        f"reg [{design.weight_bits - 1}:0] late [0:{depth - 1}]; reg [15:0] late_at = 0; "
        f"always @(posedge clk) if ({moves}) begin late[late_at] <= {{sound}}; "
        f"late_at <= late_at == {depth - 1} ? 0 : late_at + 1; end",
    )
