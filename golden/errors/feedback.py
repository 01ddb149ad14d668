"""Decision feedback, in transposed form: each term is made ahead, and waits in a partial sum."""

from collections import deque

import numpy as np

from ...design.structure import Structure
from ..arithmetic import Codes, cut, round_half_up

_Update = tuple[Codes, bool]
"""Each weight's change, and whether they all start again in its place."""


class DecisionFeedback:
    """Arrays have a row for each tap, and a column for each part. Symbols are the multiples."""

    def __init__(self, structure: Structure) -> None:
        assert structure.feedback
        self._rule, self._formats = structure.feedback, structure.formats
        shape = (self._rule.taps, structure.parts)
        self._initial = np.reshape(structure.initial_weights[-shape[0] * shape[1] :], shape)
        self._symbols = np.full(shape, self._rule.sizes[0])
        self._sums = np.zeros((self._rule.taps + 1, structure.parts), np.int64)

    def restart(self) -> None:
        self.weights = self._initial.copy()

    def drop_updates(self) -> None:
        self._in_flight: deque[_Update | None] = deque([None] * self._rule.update_delay)

    def added_to(self, y: list[int]) -> list[int]:
        feedback = round_half_up(self._sums[0] + self._sums[1], self._rule.fine_bits)
        return list(map(int, y + feedback))

    def learn(self, e: list[int], mu: int, start_again: bool) -> _Update:
        gain = [round_half_up(part * mu, self._rule.gain_shift) for part in e]
        if len(gain) == 1:
            return gain[0] * self._symbols.astype(object), start_again
        (i, q), (symbol_i, symbol_q) = gain, self._symbols.T.astype(object)
        changes = i * symbol_i + q * symbol_q, q * symbol_i - i * symbol_q
        return np.column_stack(changes), start_again

    def end_sample(self, symbol: list[int], update: _Update | None) -> int:
        """Returns how many weights refused the update that lands."""
        # The first tap takes this symbol. The others are a sample ahead, and take the one before.
        self._sums[1:-1] = self._sums[2:] + self._terms(self.weights[1:], self._symbols[0].tolist())
        self._sums[0] = self._terms(self.weights[:1], symbol)[0]
        self._symbols = np.vstack([symbol, self._symbols[:-1]])

        self._in_flight.append(update)
        if not (due := self._in_flight.popleft()):
            return 0
        changes, start_again = due
        if start_again:
            self.restart()
            return 0
        wanted, weight = self.weights + changes, self._formats.weight
        refused = (wanted < weight.min) | (wanted > weight.max)
        self.weights = np.where(refused, self.weights, wanted).astype(np.int64)
        return int(refused.sum())

    def _terms(self, weights: Codes, symbol: list[int]) -> Codes:
        def term(w: Codes, multiple: int, negated: bool = False) -> Codes:
            size = cut(cut(w, self._formats.guard_bits) * abs(multiple), self._rule.term_shift)
            return -size - 1 if (multiple < 0) != negated else size

        if len(symbol) == 1:
            return term(weights, symbol[0])
        (w_i, w_q), (i, q) = weights.T, symbol
        return np.column_stack([term(w_i, i) + term(w_q, q, True), term(w_i, q) + term(w_q, i)])
