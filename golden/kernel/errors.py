"""The error rules. From y, d and the controls, each gives e before its limit, and the decision."""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import ErrorRule, Microphone, Reference, Sliced
from .compiler import inlined

REFERENCE, SLICED, MICROPHONE = range(3)
KINDS = {Reference: REFERENCE, Sliced: SLICED, Microphone: MICROPHONE}


class Rule(NamedTuple):
    kind: int
    levels: Any


def lower(rule: ErrorRule) -> Rule:
    levels = rule.levels if isinstance(rule, Sliced) else ()
    return Rule(KINDS[type(rule)], np.array(levels, np.int64))


@inlined
def reference(rule: Rule, y: int, d: int, control: Any) -> tuple[int, int]:
    return d - y, 0


@inlined
def nearest(rule: Rule, y: int) -> int:
    """Its place among the levels."""
    below = 0
    for i in range(len(rule.levels) - 1):
        below += 2 * y >= rule.levels[i] + rule.levels[i + 1]
    return below


@inlined
def sliced(rule: Rule, y: int, d: int, control: Any) -> tuple[int, int]:
    decision = rule.levels[nearest(rule, y)]
    return (d if control.train else decision) - y, decision


@inlined
def error(rule: Rule, y: int, d: int, control: Any) -> tuple[int, int]:
    if rule.kind == SLICED:
        return sliced(rule, y, d, control)
    if rule.kind == MICROPHONE:
        return d, 0
    return reference(rule, y, d, control)
