"""Functional coverage: conditions on the core's own signals, counted as it is simulated."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...design import Design
from ...hdl.datapath import address_bits
from ...hdl.lane import TERM, UPDATE
from ..cost import reach

_WATCHED_TAPS = 8
# Of a longer pass, the clocks at each end are points, and those between are one point.
_FIRST_CLOCKS, _LAST_CLOCKS = 9, 16


@dataclass(frozen=True)
class Point:
    group: str
    name: str
    condition: str
    """Verilog, in the harness's scope, read on each rising edge."""
    out_of_reach: str = ""
    """Why this design cannot meet it, if so."""


def coverage_points(design: Design) -> list[Point]:
    """`CORE` stands for the core inside any register bank, and `TAP` for any watched tap."""
    lanes = design.timing.lanes
    watched = sorted({n * (lanes - 1) // (_WATCHED_TAPS - 1) for n in range(_WATCHED_TAPS)})
    core = "core.core" if design.registers else "core"
    groups = {
        "tap": _tap,
        "saturation": _saturation,
        "schedule": _schedule,
        "option": _features,
        "stream": _stream,
        "event": _events,
        "reset": _resets,
        "bank": _bank,
    }
    points = []
    for group, rows in groups.items():
        for name, condition, *reason in rows(design):
            if "TAP" in condition:
                taps = (condition.replace("TAP", f"CORE.datapath.tap_{n}") for n in watched)
                condition = " || ".join(f"({tap})" for tap in taps)
            points.append(Point(group, name, condition.replace("CORE", core), *reason))
    return points


Rows = Iterator[tuple[str, ...]]


def _updating(design: Design) -> str:
    folded = design.architecture == "folded"
    due = f"TAP.valid[{UPDATE}] && TAP.update_due" if folded else "TAP.adapt && !TAP.restart"
    return due + " && !TAP.load" * design.weight_access


def _needs_loads(design: Design) -> str:
    return "" if design.weight_access else "only a load puts a weight there for certain"


def _tap(design: Design) -> Rows:
    folded = design.architecture == "folded"
    filtering = f"TAP.valid[{TERM}] && TAP.filtering" if folded else "TAP.advance"
    modes = {"LMS": "TAP.muxes.revert_to_lms", design.update.upper(): "!TAP.muxes.revert_to_lms"}
    for mode, setting in ({"LMS": "1"} if design.update == "lms" else modes).items():
        for negative, sign in enumerate(("positive", "negative")):
            product = f"TAP.muxes.w_times_x != 0 && TAP.muxes.w_negative == {negative}"
            yield f"{mode} step with a {sign} weight", f"{filtering} && {setting} && {product}"
    if design.update == "ssslms":
        corner = f"{filtering} && TAP.muxes.corner && !TAP.muxes.revert_to_lms"
        yield "lowest weight times lowest sample", corner, _needs_loads(design)

    lands = f"{_updating(design)} && !TAP.weight_adder.overflow"
    old, new = "$signed(TAP.weight_adder.weight)", "$signed(TAP.weight_adder.new_weight)"
    yield "weight crosses zero upwards", f"{lands} && {old} < 0 && {new} >= 0"
    yield "weight crosses zero downwards", f"{lands} && {old} >= 0 && {new} < 0"
    if (shift := design.formats.update_shift) > 0:
        for parity, way in enumerate(("down", "up")):
            low_bits = f"{shift + 1}'d{2 * parity + 1 << shift - 1}"
            tie = f"TAP.update_multiplier.product[{shift}:0] == {low_bits}"
            yield f"update is a tie, rounded {way}", tie
    if design.leak:
        yield "leak", f"{lands} && TAP.weight_adder.leak", _too_far(design, design.leak_period)
    if design.skip_updates:
        yield "update skipped", "TAP.skip.regressor != 0 && TAP.skip.gain != 0 && TAP.skip.a == 0"
        yield "update not skipped", "TAP.skip.a != 0"


def _saturation(design: Design) -> Rows:
    largest_gain = design.steps.lms_format.max * design.formats.sample.max
    small_steps = largest_gain < design.formats.gain_lms.max * 2.0**design.steps.gain_shift
    gain_reason = "the largest step is too small" * (small_steps and not design.normalise)
    y_reason = "one weight below 1 cannot" * (design.total_taps == design.weight_int_bits == 1)
    for rail, test in (("low", "<"), ("high", ">")):
        for name in "ye":
            clipped = f"CORE.error.{name}_clipped && $signed(CORE.error.{name}) {test} 0"
            reason = y_reason if (name, rail) == ("y", "low") else ""
            yield f"{name} at the {rail} rail", f"CORE.output_queue.push && {clipped}", reason
        gain = f"CORE.gain_former.clipped && $signed(CORE.gain_former.gain) {test} 0"
        yield f"gain at the {rail} rail", f"CORE.datapath.gain_valid && {gain}", gain_reason
        refused = f"TAP.refused && $signed(TAP.weight_adder.sum) {test} 0"
        yield f"weight at the {rail} rail", refused, _needs_loads(design)
    yield "flags cleared", "CORE.clear_saturated && CORE.saturated != 0"
    yield "flag raised as it is cleared", "was_clearing && CORE.saturated != 0"


def _too_far(design: Design, samples: int) -> str:
    return f"it takes {samples:,} samples" * (samples > reach(design, "verilator"))


def _schedule(design: Design) -> Rows:
    adapts = "CORE.schedule.accept && !CORE.freeze"
    yield "frozen sample", "CORE.schedule.accept && CORE.freeze"
    yield "step of zero", "CORE.datapath.start && CORE.schedule.step == 0"
    yield "largest step", "CORE.datapath.start && &CORE.schedule.step"
    if design.update != "lms":
        warm, due, forced = "CORE.schedule.warm", "CORE.schedule.lms_due", "CORE.revert_to_lms"
        yield "LMS step by warm-up alone", f"{adapts} && !{warm} && !{forced}"
        yield "LMS step by period alone", f"{adapts} && {warm} && {due} && !{forced}"
        yield "LMS step by revert_to_lms alone", f"{adapts} && {warm} && !{due} && {forced}"
    for gear, samples in enumerate(design.gear_shifts, 1):
        yield (
            f"gear shift {gear}",
            f"{adapts} && CORE.schedule.age == {samples}",
            _too_far(design, samples),
        )
    if design.slicer_levels:
        yield "training", "CORE.schedule.accept && CORE.train"
        yield "following decisions", f"{adapts} && !CORE.train"
        for code in design.slicer_codes:
            yield f"decision {code}", f"taking && $signed(decision) == {code}"


def _features(design: Design) -> Rows:
    if design.normalise:
        gain = "CORE.gain_former"
        quiet = f"{gain}.energy < {design.regularisation_code >> 8} && {gain}.e != 0"
        reason = "the regularisation is too small to leave any" * (design.regularisation_code < 256)
        yield "too little energy to adapt", f"CORE.output_queue.push && {quiet}", reason
        loud = f"{gain}.energy > {design.regularisation_code}"
        yield "energy above the regularisation", f"CORE.output_queue.push && {loud}"
    if design.protect:
        yield "held weights make the output", "taking && protecting"
        yield "adapting weights make the output", "taking && !protecting"
        for name, port in (("saved", "save"), ("restored", "restore")):
            yield f"weights {name}", f"{_updating(design)} && TAP.{port}"
        yield "half step once settled", "CORE.datapath.start && CORE.judge.settled"
        if design.weight_access:
            yield "read of a held weight", "CORE.datapath.read && CORE.judge.protecting"
        yield "restart while protecting", "CORE.datapath.restart && CORE.judge.protecting"


def watched_controls(design: Design) -> list[str]:
    return ["revert_to_lms", "freeze", *["train"] * bool(design.slicer_levels), *design.settings]


def _stream(design: Design) -> Rows:
    yield "samples at the full rate", "accepting && now - last_accept == CLOCKS_PER_SAMPLE"
    yield (
        "gap between samples",
        "s_axis_tready && !s_axis_tvalid && owed == (CLOCKS_PER_SAMPLE == 1)",
    )
    yield "result left waiting", "was_stalled && taking"
    yield (
        "backpressure reaches the input",
        "s_axis_tvalid && !CORE.output_queue.room && was_stalled",
    )
    yield "tlast", "taking && m_axis_tlast"
    for name in watched_controls(design):
        changes = f"CORE.{name} != earlier_{name}"
        yield f"{name} changes during an output stall", f"was_stalled && {changes}"
        if not (design.registers and name in design.settings):
            stalled = "s_axis_tvalid && !s_axis_tready"
            yield f"{name} changes during an input stall", f"{stalled} && {changes}"


def _strobes(design: Design) -> dict[str, str]:
    access = {"load": "CORE.weight_load", "read": "CORE.weight_read"}
    return {"restart": "CORE.restart", **(access if design.weight_access else {})}


def _events(design: Design) -> Rows:
    for name, strobe in _strobes(design).items():
        taken = f"{strobe} && !CORE.busy && !rst"
        split = design.registers and name == "load" and design.formats.weight.bits > 32
        reason = "the bank writes such a weight in two halves" * split
        yield f"{name} at rest", f"{taken} && !owed && !accepting"
        yield f"{name} on a sample's own clock", f"{taken} && accepting", reason
        yield f"{name} with samples under way", f"{taken} && owed"
        yield f"{name} served during a stall", f"CORE.datapath.{name} && was_stalled"
        if not design.registers:
            yield f"{name} ignored while busy", f"{strobe} && CORE.busy"
    if design.weight_access and not design.registers:
        yield "three strobes at once", "restart && weight_load && weight_read && !busy"
        yield "load and read at once", "!restart && weight_load && weight_read && !busy"
        if design.total_taps < 1 << address_bits(design):
            for name in ("load", "read"):
                past = f"CORE.datapath.{name} && CORE.datapath.address >= {design.total_taps}"
                yield f"{name} past the last tap", past


def _resets(design: Design) -> Rows:
    timing = design.timing
    yield "at rest", "rst && !owed && !CORE.busy"
    yield "on a sample's own clock", "rst && accepting"
    clocks = list(range(1, max(timing.clocks_per_sample, timing.latency + 1)))
    if len(clocks) > _FIRST_CLOCKS + _LAST_CLOCKS + 8:
        first, *_, last = clocks[_FIRST_CLOCKS:-_LAST_CLOCKS]
        between = f"now - last_accept >= {first} && now - last_accept <= {last}"
        yield f"{first} to {last} clocks into a sample", f"rst && {between}"
    for clock in sorted({*clocks[:_FIRST_CLOCKS], *clocks[-_LAST_CLOCKS:]}):
        yield f"clock {clock} of a sample", f"rst && now - last_accept == {clock}"
    yield "with a result waiting", "rst && was_stalled"
    yield "during a reset", "rst && now - reset_at <= RESET_CLOCKS"
    yield "while an event waits its turn", "rst && CORE.busy && CORE.events.in_flight"
    for name in _strobes(design):
        yield f"as a {name} is served", f"rst && CORE.datapath.{name} && now - reset_at > 1"


def _bank(design: Design) -> Rows:
    if not design.registers:
        return
    yield "address before data", "s_axil_awvalid && !s_axil_wvalid"
    yield "data before address", "s_axil_wvalid && !s_axil_awvalid"
    for name, channel in (("write", "s_axil_b"), ("read", "s_axil_r")):
        yield f"{name} response left waiting", f"{channel}valid && !{channel}ready"
        yield f"{name} refused", f"{channel}valid && {channel}resp != 0"
    if design.weight_access:
        yield "part of a weight written", "core.registers.hold"
