"""The points on the streams, among the events and resets, and on the bus."""

from ...design.interface import Setting
from ...hdl.roles import Role
from .scope import Rows, Scope

# Of a longer pass, the clocks at each end are points, and those between are one point.
_FIRST_CLOCKS, _LAST_CLOCKS = 9, 16


def stream(s: Scope) -> Rows:
    yield "samples at the full rate", "accepting && now - last_accept == CLOCKS_PER_SAMPLE"
    gap = "s_axis_tready && !s_axis_tvalid && owed == (CLOCKS_PER_SAMPLE == 1)"
    yield "gap between samples", gap
    yield "result left waiting", "was_stalled && taking"
    yield "backpressure reaches the input", f"s_axis_tvalid && !{s.queue}.room && was_stalled"
    yield "tlast", "taking && m_axis_tlast"
    for control in s.design.interface.controls:
        changes = f"{s.core}.{control.name} != earlier_{control.name}"
        yield f"{control.name} changes during an output stall", f"was_stalled && {changes}"
        if not (s.build.bus and isinstance(control, Setting)):
            stalled = "s_axis_tvalid && !s_axis_tready"
            yield f"{control.name} changes during an input stall", f"{stalled} && {changes}"


def _strobes(s: Scope) -> dict[str, str]:
    return {n.removeprefix("weight_"): f"{s.core}.{n}" for n in s.design.interface.strobes}


def events(s: Scope) -> Rows:
    weights, busy = s.structure.weight_count, f"{s.core}.busy"
    for name, strobe in _strobes(s).items():
        taken = f"{strobe} && !{busy} && !rst"
        split = bool(s.build.bus) and name == "load" and s.structure.formats.weight.bits > 32
        reason = "the bank writes such a weight in two halves" * split
        yield f"{name} at rest", f"{taken} && !owed && !accepting"
        yield f"{name} on a sample's own clock", f"{taken} && accepting", reason
        yield f"{name} with samples under way", f"{taken} && owed"
        yield f"{name} served during a stall", f"{s.array}.event_{name} && was_stalled"
        if not s.build.bus:
            yield f"{name} ignored while busy", f"{strobe} && {busy}"
    if s.build.weight_access and not s.build.bus:
        yield "three strobes at once", "restart && weight_load && weight_read && !busy"
        yield "load and read at once", "!restart && weight_load && weight_read && !busy"
        if weights < 1 << s.structure.address_bits:
            past = f"{s.array}.event_address >= {weights}"
            for name in ("load", "read"):
                yield f"{name} past the last tap", f"{s.array}.event_{name} && {past}"


def resets(s: Scope) -> Rows:
    timing, busy = s.build.timing, f"{s.core}.busy"
    yield "at rest", f"rst && !owed && !{busy}"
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
    yield "while an event waits its turn", f"rst && {busy} && {s.core[Role.EVENTS]}.in_flight"
    for name in _strobes(s):
        yield f"as a {name} is served", f"rst && {s.array}.event_{name} && now - reset_at > 1"


def bank(s: Scope) -> Rows:
    if not s.build.bus:
        return
    yield "address before data", "s_axil_awvalid && !s_axil_wvalid"
    yield "data before address", "s_axil_wvalid && !s_axil_awvalid"
    for name, channel in (("write", "s_axil_b"), ("read", "s_axil_r")):
        yield f"{name} response left waiting", f"{channel}valid && !{channel}ready"
        yield f"{name} refused", f"{channel}valid && {channel}resp != 0"
    if s.build.weight_access:
        yield "part of a weight written", f"{s.top[Role.REGISTER_BANK]}.hold"
