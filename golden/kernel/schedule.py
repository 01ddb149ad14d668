"""Which kind of step a sample takes, how large it is, and whether it leaks."""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Structure
from .compiler import inlined, integers

STATE = integers("age", "phase", "gear", "since_leak", "leaks")


class Plan(NamedTuple):
    alternates: bool
    leak_period: int
    """0 for no leak."""
    leak_turns: int
    gear_shifts: Any
    """They end with a 0, which no age reaches."""


def lower(structure: Structure) -> Plan:
    leak, gear_shifts = structure.schedule.leak, structure.schedule.gear_shifts
    return Plan(
        alternates=structure.update.proportionate,
        leak_period=leak.period if leak else 0,
        leak_turns=len(leak.turns) if leak else 0,
        gear_shifts=np.array([*gear_shifts, 0], np.int64),
    )


@inlined
def is_lms_step(plan: Plan, schedule: Any, control: Any) -> bool:
    return bool(
        not plan.alternates
        or control.revert_to_lms
        or schedule.age < control.warmup
        or (control.lms_period and schedule.phase == 0)
    )


@inlined
def mu(schedule: Any, control: Any, lms_step: bool) -> int:
    return (control.mu_lms if lms_step else control.mu_ssslms) >> schedule.gear


@inlined
def advance(plan: Plan, schedule: Any, control: Any) -> int:
    """Count a sample that was not frozen. Returns its leak's turn, or 0 if it does not leak."""
    if schedule.age >= control.warmup:
        schedule.phase = schedule.phase + 1 if schedule.phase + 1 < control.lms_period else 0
    schedule.age += 1
    if schedule.age == plan.gear_shifts[np.uint64(schedule.gear)]:
        schedule.gear += 1
    schedule.since_leak += 1
    if schedule.since_leak != plan.leak_period:
        return 0
    schedule.since_leak = 0
    schedule.leaks += 1
    turn, number = plan.leak_turns, schedule.leaks
    while turn > 1 and not number & 1:
        turn, number = turn - 1, number >> 1
    return turn
