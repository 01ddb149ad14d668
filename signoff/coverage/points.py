"""Every point that a design has."""

from ...design import Design
from ...sim.harness.points import Point
from . import arithmetic, protocol, turns
from .meter import meter
from .receiver import receiver
from .rules import rules
from .scope import Scope

_GROUPS = {
    "tap": arithmetic.tap,
    "saturation": arithmetic.saturation,
    "schedule": arithmetic.schedule,
    "option": rules,
    "receiver": receiver,
    "turn": turns.turns,
    "beat": turns.beats,
    "stream": protocol.stream,
    "event": protocol.events,
    "reset": protocol.resets,
    "bank": protocol.bank,
    "meter": meter,
}


def coverage_points(design: Design) -> list[Point]:
    scope = Scope(design)
    return [Point(group, *row) for group, rows in _GROUPS.items() for row in rows(scope)]
