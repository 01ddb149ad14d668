"""Every point that a design has."""

from ...design import Design
from ...sim.harness.points import Point
from . import arithmetic, protocol
from .rules import rules
from .scope import Scope

_GROUPS = {
    "tap": arithmetic.tap,
    "saturation": arithmetic.saturation,
    "schedule": arithmetic.schedule,
    "option": rules,
    "stream": protocol.stream,
    "event": protocol.events,
    "reset": protocol.resets,
    "bank": protocol.bank,
}


def coverage_points(design: Design) -> list[Point]:
    scope = Scope(design)
    return [Point(group, *row) for group, rows in _GROUPS.items() for row in rows(scope)]
