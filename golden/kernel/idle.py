"""Whether the link is idle: its symbols repeat."""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Structure
from .compiler import inlined, integers

STATE = integers("oldest", "repeats")


class Rule(NamedTuple):
    run: int
    symbols: Any
    """A ring of one period. It is empty in a core that never idles."""


def lower(structure: Structure) -> Rule:
    run, period = (rule.run, rule.period) if (rule := structure.idle) else (0, 0)
    return Rule(run, np.zeros(period, np.int64))


@inlined
def is_idle(rule: Rule, state: Any, symbol: int, turn: int) -> bool:
    """Whether it was before this symbol, which is then taken in if it has its turn."""
    idle, oldest = state.repeats == rule.run, np.uint64(state.oldest)
    if not turn:
        return bool(idle)
    state.repeats = min(state.repeats + 1, rule.run) * (rule.symbols[oldest] == symbol)
    rule.symbols[oldest] = symbol
    state.oldest = state.oldest + 1 if state.oldest + 1 < len(rule.symbols) else 0
    return bool(idle)
