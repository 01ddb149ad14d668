"""The error against d while training, and otherwise against the level nearest to y."""

from ...design.structure import Sliced
from ..schedule import Control


def sliced(rule: Sliced, y: int, d: int, control: Control) -> tuple[int, int]:
    decision = nearest(rule, y)
    return (d if control["train"] else decision) - y, decision


def nearest(rule: Sliced, y: int) -> int:
    return min(rule.levels, key=lambda level: (abs(y - level), -level))
