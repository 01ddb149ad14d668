"""How often the step is halved, for the correlation in x."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...design.structure import BackedOff, Structure
from .arithmetic import cut, magnitude
from .compiler import inlined, integers

STATE = integers("halvings", "waited")


class Rule(NamedTuple):
    dropped_bits: int
    average_bits: int
    hold: int
    lags: Any
    thresholds: Any
    places: Any
    """For each row of `meters`: where its sample is, from the end of the delay lines."""
    newest: int
    """So many rows have every lag, and the others only the first."""
    meters: Any
    """A row for each sample that is followed: its correlation at each lag, then its past signs."""


def lower(structure: Structure) -> Rule:
    """A core that does not back off has no thresholds."""
    if not isinstance(rule := structure.step, BackedOff):
        none = np.zeros(0, np.int64)
        return Rule(0, 0, 0, none, none, none, 0, np.zeros((0, 0), np.int64))
    newest = structure.lines.inputs * structure.parts
    places = np.array([age * newest + n + 1 for age in (0, *rule.ages) for n in range(newest)])
    meters = np.zeros((len(places), len(rule.lags) + 1), np.int64)
    lags, thresholds = np.array(rule.lags, np.int64), np.array(rule.thresholds, np.int64)
    widths = rule.dropped_bits, rule.average_bits
    return Rule(*widths, rule.hold, lags, thresholds, places, newest, meters)


def correlations(rule: Rule) -> Iterator[tuple[int, int, int]]:
    """Each signal, lag and total. Signals count through the inputs, for one age after another."""
    for row, meter in enumerate(rule.meters.tolist()):
        age, from_last = divmod(row, rule.newest)
        signal = (age + 1) * rule.newest - 1 - from_last
        for lag, total in zip(rule.lags[:1] if age else rule.lags, meter, strict=False):
            yield signal, lag, total


@inlined
def observe(rule: Rule, state: Any, lines: Any, end: int) -> None:
    """The delay lines' newest samples are those just before `lines[end]`."""
    lags, strongest = len(rule.lags), 0
    for i in range(len(rule.meters)):
        sample = np.int64(lines[np.uint64(end - rule.places[i])])
        meter, x = rule.meters[i], cut(sample, rule.dropped_bits)
        signs = meter[np.uint64(lags)]
        for k in range(lags if i < rule.newest else 1):
            product = x ^ -(cut(signs, rule.lags[k]) & 1)
            total = meter[k] - cut(meter[k], rule.average_bits) + product
            meter[k], strongest = total, max(strongest, magnitude(total))
        meter[np.uint64(lags)] = (signs | (x < 0)) << 1
    strongest, wanted = cut(strongest, rule.average_bits), 0
    while wanted < len(rule.thresholds) and strongest >= rule.thresholds[wanted]:
        wanted += 1
    if wanted >= state.halvings:
        state.halvings, state.waited = wanted, 0
    elif state.waited == rule.hold - 1:
        state.halvings, state.waited = state.halvings - 1, 0
    else:
        state.waited += 1
