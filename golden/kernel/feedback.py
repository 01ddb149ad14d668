"""Decision feedback. Its arrays have a column for I, and one for Q that a real core leaves 0."""

from typing import Any, NamedTuple

import numpy as np

from ...design.receiver import Feedback
from ...design.structure import Structure
from .arithmetic import flip, magnitude, round_half_up, shifted
from .compiler import inlined

NOTHING, ADD, START_AGAIN = range(3)


class Rule(NamedTuple):
    is_complex: bool
    fine_bits: int
    term_shift: int
    gain_shift: int
    guard_bits: int
    weight_max: int
    multiples: Any
    initial: Any
    weights: Any
    """It is empty in a core with no feedback."""
    sums: Any
    symbols: Any
    """Newest first, as far back as the update that lands next needs."""
    in_flight: Any
    """Newest first: each update's gain, and what it does."""


def lower(structure: Structure) -> Rule:
    rule, parts = structure.feedback or Feedback(0, (), 0, 0, 0, 0), structure.parts
    initial = np.zeros((rule.taps, 2), np.int64)
    given = structure.initial_weights[len(structure.forward_weights) :]
    initial[:, :parts] = np.reshape(given, (rule.taps, parts))
    return Rule(
        is_complex=parts > 1,
        fine_bits=rule.fine_bits,
        term_shift=rule.term_shift,
        gain_shift=rule.gain_shift,
        guard_bits=structure.formats.guard_bits,
        weight_max=structure.formats.weight.max,
        multiples=np.array(rule.multiples, np.int64),
        initial=initial,
        weights=initial.copy(),
        sums=np.zeros((rule.taps + 1, 2), np.int64),
        symbols=np.zeros((rule.taps + rule.update_delay, 2), np.int64),
        in_flight=np.zeros((rule.update_delay, 3), np.int64),
    )


def reset(rule: Rule) -> None:
    rule.sums.fill(0)
    rule.symbols[:, : 1 + rule.is_complex] = min(np.abs(rule.multiples), default=0)


@inlined
def total(rule: Rule, part: int) -> int:
    return round_half_up(rule.sums[0, part] + rule.sums[1, part], rule.fine_bits)


@inlined
def _term(rule: Rule, w: int, multiple: int) -> int:
    return flip(shifted((w >> rule.guard_bits) * abs(multiple), rule.term_shift), multiple)


@inlined
def _terms(rule: Rule, tap: int, i: int, q: int) -> tuple[int, int]:
    w_i, w_q = rule.weights[tap, 0], rule.weights[tap, 1]
    if not rule.is_complex:
        return _term(rule, w_i, i), 0
    return _term(rule, w_i, i) + ~_term(rule, w_q, q), _term(rule, w_i, q) + _term(rule, w_q, i)


@inlined
def _push(rows: Any) -> None:
    for row in range(len(rows) - 1, 0, -1):
        for column in range(rows.shape[1]):
            rows[row, column] = rows[row - 1, column]


@inlined
def _land(rule: Rule) -> int:
    delay, refusals = len(rule.in_flight), 0
    i, q, action = rule.in_flight[-1, 0], rule.in_flight[-1, 1], rule.in_flight[-1, 2]
    for tap in range(len(rule.weights) * (action != NOTHING)):
        symbol_i, symbol_q = rule.symbols[delay + tap, 0], rule.symbols[delay + tap, 1]
        changes = i * symbol_i + q * symbol_q, q * symbol_i - i * symbol_q
        for part in range(2):
            wanted = rule.weights[tap, part] + changes[part]
            if action == START_AGAIN:
                rule.weights[tap, part] = rule.initial[tap, part]
            elif magnitude(wanted) > rule.weight_max:
                refusals += 1
            else:
                rule.weights[tap, part] = wanted
    return refusals


@inlined
def end_sample(rule: Rule, i: int, q: int, e_i: int, e_q: int, mu: int, action: int) -> int:
    """Takes in this sample's symbol and update. Returns how many weights refuse the one due."""
    sums = rule.sums
    sums[0, 0], sums[0, 1] = _terms(rule, 0, i, q)
    for tap in range(1, len(rule.weights)):
        term_i, term_q = _terms(rule, tap, rule.symbols[0, 0], rule.symbols[0, 1])
        sums[tap, 0], sums[tap, 1] = sums[tap + 1, 0] + term_i, sums[tap + 1, 1] + term_q
    refusals = _land(rule)
    _push(rule.symbols)
    _push(rule.in_flight)
    rule.symbols[0, 0], rule.symbols[0, 1] = i, q
    rule.in_flight[0, 0] = round_half_up(e_i * mu, rule.gain_shift)
    rule.in_flight[0, 1] = round_half_up(e_q * mu, rule.gain_shift)
    rule.in_flight[0, 2] = action
    return refusals
