"""Make every change that may help a receiver, find its steps, and take back what does not pay."""

import math
from collections.abc import Collection, Iterable

from ....design import Design, valid
from ....design.adaptation import why_not_adaptive
from ...step_rules import scale_steps
from .. import proposals
from ..proposals import Change, settings_of
from .trials import Trials

_WORTH_A_CHANGE_DB, _HARMLESS_DB = 0.3, 0.5
_MOST_HALVINGS, _MOST_DOUBLINGS = 4, 3
_SPARE_GUARD_BITS = 3


class Search:
    """Leaves the keys `keep`. With `smallest`, a change that costs nothing need only do no harm."""

    def __init__(
        self, given: Design, trials: Trials, keep: Collection[str], *, smallest: bool
    ) -> None:
        self._given, self._trials, self._keep, self._smallest = given, trials, keep, smallest

    def run(self, proposed: Iterable[Change]) -> list[Change]:
        changes: list[Change] = []
        for change in proposed:
            free = change.leaving(self._keep)
            if free.settings and self._design(longer := [*changes, free]):
                changes = longer
        pace = self._best_pace(changes)
        for change in changes[::-1]:
            fewer = [other for other in changes if other is not change]
            worth_db = -_HARMLESS_DB if self._smallest and not change.costs else _WORTH_A_CHANGE_DB
            # The size and the level move the derived steps, so the pace is found again.
            own_pace = self._best_pace(fewer)
            if self._cost(fewer, own_pace) < self._cost(changes, pace) + worth_db:
                changes, pace = fewer, own_pace
        return proposals.what_alters(self._given, self._unstalled(self._with_steps(changes, pace)))

    def _best_pace(self, changes: list[Change]) -> float:
        """A factor on the steps. Larger ones must still hold when doubled again."""
        best = 1.0
        for factor, most in ((0.5, _MOST_HALVINGS), (2, _MOST_DOUBLINGS)):
            for count in range(1, most + 1):
                pace = factor**count
                gains = self._cost(changes, pace) < self._cost(changes, best) - _WORTH_A_CHANGE_DB
                if (
                    gains
                    and self._locks(changes, pace)
                    and self._locks(changes, pace * max(factor, 1))
                ):
                    best = pace
                elif self._locks(changes, best):
                    break
            if best != 1:
                break
        return best

    def _with_steps(self, changes: list[Change], pace: float) -> list[Change]:
        if pace == 1 or not (base := self._design(changes)):
            return changes
        scaled, names = scale_steps(base, pace), base.structure.update.step_names
        paced = {name: getattr(scaled, name) for name in names}
        return [*changes, *proposals.steps(base, paced, self._keep)]

    def _unstalled(self, changes: list[Change]) -> list[Change]:
        if "guard_bits" in self._keep or not (base := self._design(changes)):
            return changes
        finer = [*changes, proposals.guard_bits(base.guard_bits + _SPARE_GUARD_BITS)]
        return finer if self._cost(finer, 1) < self._cost(changes, 1) - _HARMLESS_DB else changes

    def _design(self, changes: list[Change]) -> Design | None:
        return valid(lambda: self._given.replace(**settings_of(changes)))

    def _cost(self, changes: list[Change], pace: float) -> float:
        design = self._design(self._with_steps(changes, pace))
        if not design or why_not_adaptive(design):
            return math.inf
        return self._trials.outcome(design).compared.cost_db

    def _locks(self, changes: list[Change], pace: float) -> bool:
        design = self._design(self._with_steps(changes, pace))
        return bool(design and self._trials.outcome(design).compared.locked)
