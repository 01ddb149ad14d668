"""The search: make every change that may help, find the steps, and take back what does not pay."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...design import Design, valid
from ...design.adaptation import why_not_adaptive
from ...design.precision import MOST_GUARD_BITS
from ..step_rules import step_behaviour
from . import proposals
from .judge import Judge, Outcome
from .proposals import WINDOW_KEYS, Change, settings_of

NEAR_DB = 1.5
"""A core this close to the best fixed filter is left as it is."""
_WORTH_HARDWARE_DB, _HARMLESS_DB, _WORTH_A_STEP_DB = 1.0, 0.5, 0.3
_SPARE_GUARD_BITS = (0, 2, 4, 6)
_MOST_HALVINGS, _MOST_DOUBLINGS = 12, 3


@dataclass(frozen=True)
class Plan:
    changes: tuple[Change, ...]
    pace: float | None = None
    """A factor on the derived steps; None leaves the design's own."""
    balance: float = 1
    """A further factor on the proportionate step."""
    guard_bits: int = _SPARE_GUARD_BITS[-1]
    """On top of the design's own. While searching, there are enough that nothing stalls."""

    def including(self, change: Change) -> "Plan":
        return replace(self, changes=(*self.changes, change))

    def without(self, change: Change) -> "Plan":
        return replace(self, changes=tuple(c for c in self.changes if c is not change))


class Search:
    """Leaves the keys `keep`. With `smallest`, it also cuts the taps that are not needed."""

    def __init__(self, judge: Judge, keep: Collection[str], *, smallest: bool) -> None:
        self._judge, self._analysis, self._smallest = judge, judge.analysis, smallest
        self._given = self._analysis.job.design
        # Given weights belong to their taps.
        self._keep = {*keep, *(WINDOW_KEYS if self._given.structure.given_weights else ())}

    def run(self) -> list[Change]:
        """The changes, each with only the keys that it alters, which no later one alters again."""
        plan = self._paced(self._proposed())
        plan = self._pruned(self._resized(self._with_best_rule(plan)))
        plan = self._with_room_to_track(plan) if self._smallest else plan
        return proposals.what_alters(self._given, self._completed(plan))

    def _proposed(self) -> Plan:
        analysis, keep = self._analysis, self._keep
        plan = self._with(Plan(()), proposals.dc_block(analysis))
        plan = self._with(plan, proposals.window(analysis, keep, smallest=self._smallest))
        plan = self._with(plan, proposals.words(analysis, self._base(plan), keep))
        return self._with(plan, proposals.level(analysis.capture, self._base(plan)))

    def _with(self, plan: Plan, changes: Iterable[Change]) -> Plan:
        """Without the keys to keep, and without a change that makes no design."""
        for change in changes:
            free = change.leaving(self._keep)
            if free.settings and self._design(longer := plan.including(free)):
                plan = longer
        return plan

    def _paced(self, plan: Plan) -> Plan:
        """With the best steps that leave the margin, and the design's own if they are as good."""
        best = replace(plan, pace=None, balance=1)
        if self._is_near(best):
            return best
        weight_sum = float(np.abs(self._analysis.needed.weights).sum())
        balances = step_behaviour(self._base(plan)).balances(weight_sum)
        for balance in balances:
            best = self._better(best, replace(plan, pace=1, balance=balance), _WORTH_A_STEP_DB)
        middle = best if best.pace else replace(plan, pace=1, balance=min(balances))
        # Beside a wanted signal, a few frozen weights say little, so one step's score may mislead.
        patience = 3 if self._analysis.holds_wanted_signal else 1
        for factor, most in ((0.5, _MOST_HALVINGS), (2, _MOST_DOUBLINGS)):
            record, misses = middle, 0
            for count in range(1, most + 1):
                if self._is_near(best) or misses == patience:
                    break
                tried = replace(middle, pace=factor**count)
                best = self._better(best, tried, _WORTH_A_STEP_DB)
                too_bold = factor < 1 and not self._is_safe(best)
                if too_bold or self._gain(record, tried) > _WORTH_A_STEP_DB / 2:
                    record, misses = tried, 0
                else:
                    misses += 1
            if best.pace and best.pace < 1:
                break
        return best

    def _with_best_rule(self, plan: Plan) -> Plan:
        best, base = plan, self._base(plan)
        own = base.model_dump()
        # Folding costs speed, which only audio is sure not to need.
        fixed = self._keep if self._analysis.capture.rate else {*self._keep, "architecture"}
        for rule in step_behaviour(base).other_rules():
            if self._is_near(best):
                break
            settings = {key: value for key, value in rule.settings.items() if own[key] != value}
            if not fixed.isdisjoint(settings):
                continue
            other = self._with(plan, [Change(rule.topic, rule.reason, settings)])
            if other is not plan:
                best = self._better(best, self._paced(other), _WORTH_HARDWARE_DB)
        return best

    def _resized(self, plan: Plan) -> Plan:
        """A core is not a fixed filter: it may do better with more taps, or with fewer."""
        if "taps" in self._keep:
            return plan
        for factor, worth_db in ((0.5, _WORTH_HARDWARE_DB), (2, 2 * _WORTH_HARDWARE_DB)):
            best = plan
            while not self._is_near(best):
                taps = proposals.round_taps(math.ceil(self._base(best).taps * factor))
                if not 1 < taps <= self._analysis.limits.most_taps:
                    break
                reason = f"the core does better with {taps:,} taps than with fewer"
                if factor < 1:
                    reason = f"the core gains nothing from more than {taps:,} taps"
                change = proposals.resized(self._analysis, taps, self._keep)
                if change.topic == "delay":
                    reason = f"{change.reason}; {reason}"
                change = Change("taps", reason, change.settings, costs=factor > 1)
                other = self._with(best, [change])
                # Under drift a core never learns the faint half of what a fixed filter needs.
                spare = factor < 1 and best is plan and self._smallest and self._analysis.drift
                if self._better(best, other, -_HARMLESS_DB if spare else worth_db) is best:
                    break
                best = other
            if best is not plan:
                return self._paced(best)
        return plan

    def _pruned(self, plan: Plan) -> Plan:
        """Each thing taken back may cost a little, and all together a little more."""
        whole = plan

        def as_good(simpler: Plan, loss_db: float) -> bool:
            if self._is_safe(plan) and not self._is_safe(simpler):
                return False
            return self._gain(simpler, plan) < loss_db and self._gain(simpler, whole) < 2 * loss_db

        fewer = (replace(plan, guard_bits=bits) for bits in _SPARE_GUARD_BITS[:-1])
        plan = next((p for p in fewer if as_good(p, _HARMLESS_DB)), plan)
        for change in reversed(plan.changes):
            simpler = plan.without(change)
            if change.costs or not self._smallest:
                if as_good(simpler, _HARMLESS_DB):
                    plan = simpler
            elif (
                "taps" in change.settings
                and self._better(plan, simpler, _WORTH_HARDWARE_DB) is simpler
            ):
                plan = whole = simpler
        own_steps = replace(plan, pace=None)
        return own_steps if as_good(own_steps, _WORTH_A_STEP_DB) else plan

    def _with_room_to_track(self, plan: Plan) -> Plan:
        """A drift is seldom the same from day to day, and following a faster one costs little."""
        if not self._analysis.drift:
            return plan
        faster = replace(plan, pace=(plan.pace or 1) * math.sqrt(2))
        return self._better(plan, faster, -_WORTH_HARDWARE_DB)

    def _completed(self, plan: Plan) -> list[Change]:
        """Its changes, and then those of the steps and the guard bits."""
        base, changes = self._base(plan), [*plan.changes]
        if plan.pace:
            paced = step_behaviour(base).paced(plan.pace, plan.balance)
            changes += proposals.steps(base, paced, self._keep)
        if plan.guard_bits and "guard_bits" not in self._keep:
            own = self._given.replace(**settings_of(changes)).guard_bits
            changes.append(proposals.guard_bits(min(own + plan.guard_bits, MOST_GUARD_BITS)))
        return changes

    def _base(self, plan: Plan) -> Design:
        return self._given.replace(**settings_of(plan.changes))

    def _design(self, plan: Plan) -> Design | None:
        return valid(lambda: self._given.replace(**settings_of(self._completed(plan))))

    def _outcome(self, plan: Plan) -> Outcome | None:
        design = self._design(plan)
        return self._judge.outcome(design) if design else None

    def _gain(self, before: Plan, after: Plan) -> float:
        old, new = self._outcome(before), self._outcome(after)
        if not (old and new):
            return math.inf if new else -math.inf
        return self._judge.gain_db(old.compared, new.compared)

    def _is_safe(self, plan: Plan) -> bool:
        design = self._design(plan)
        return bool(design and not why_not_adaptive(design) and self._judge.has_margin(design))

    def _is_near(self, plan: Plan) -> bool:
        outcome = self._outcome(plan)
        near = outcome and abs(self._judge.shortfall_db(outcome.compared)) < NEAR_DB
        return bool(near) and self._is_safe(plan)

    def _better(self, known: Plan, other: Plan, worth_db: float) -> Plan:
        if self._is_safe(known):
            return other if self._gain(known, other) > worth_db and self._is_safe(other) else known
        return other if self._gain(known, other) > 0 or self._is_safe(other) else known
