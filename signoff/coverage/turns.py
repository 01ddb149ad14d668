"""The points of cores that adapt on one sample in several, or take several in a clock."""

from itertools import product

from ...design.build import Sharing
from .arithmetic import clips
from .scope import Rows, Scope


def turns(s: Scope) -> Rows:
    if s.beats_a_turn == 1:
        return
    accept, its_turn, frozen = f"{s.schedule}.accept", f"{s.schedule}.its_turn", f"{s.core}.freeze"
    yield "frozen on its turn", f"{accept} && {its_turn} && {frozen}"
    yield "not frozen, but out of turn", f"{accept} && !{its_turn} && !{frozen}"
    names = (strobe.removeprefix("weight_") for strobe in s.design.interface.strobes)
    events = {name: f"{s.array}.event_{name}" for name in names} | {"reset": "rst"}
    for name, event in events.items():
        yield f"{name} between two turns", f"{event} && {s.schedule}.since_turn == 0"
        yield f"{name} part of the way to a turn", f"{event} && {s.schedule}.since_turn != 0"
    if isinstance(s.build.array, Sharing):
        yield from _slices(s, s.build.array, events)


def _slices(s: Scope, kind: Sharing, events: dict[str, str]) -> Rows:
    reads, waiting, lands = (s.array / name for name in ("slice_reads", "waiting", "lands"))
    yield "last tap's slice", f"{reads} && {s.array}.slice_slot == {kind.taps_per_section - 1}"
    yield (
        "no slice after a frozen turn",
        f"{s.array}.sliced && {s.array}.mode_turn && !{s.array}.mode_adapt",
    )
    for name, event in events.items():
        verb = "leaves" if name == "read" else "drops"
        yield f"{name} {verb} a sliced update", f"{event} && {waiting} && !{lands}"
        yield f"{name} as a sliced update is due", f"{event} && {lands}"


def beats(s: Scope) -> Rows:
    units = [*s.earlier_errors, s.error]
    for place, unit in enumerate(units) if s.earlier_errors else ():
        for name, rail, axis in product("ye", ("low", "high"), s.axes):
            limited, reason = clips(s, unit, name, rail, axis)
            alone = (f"!{other}.result_{name}_clipped" for other in units if other != unit)
            title = axis.named(f"{name} at the {rail} rail in sample {place} alone")
            yield title, " && ".join([limited, *alone]), reason or s.needs_loads
