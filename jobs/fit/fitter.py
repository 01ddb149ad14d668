"""A design fitted to a capture, with the reason for each change and what no change can cure."""

from collections.abc import Collection, Iterator
from functools import cached_property

from ...design import Design
from ...signals.iq import Values
from .. import job_of
from ..delays import delay_keys
from ..results import Advice, Delay, Panel, Performance
from . import diagnoses
from .analysis import DEEPEST_DB, Analysis
from .base import BaseFitter
from .capture import Capture
from .judge import Judge
from .performance import held_out
from .proposals import Change, settings_of
from .search import NEAR_DB, Search

# Advice must gain this much where designs are compared, and half of it on the held-out part.
_WORTH_ADVICE_DB = 2
_HARMLESS_DB = 0.2
_POOR_DB = 6
_LOUDER_THAN_TOLD = 1.4


class Fitter(BaseFitter):
    def __init__(self, given: Design, capture: Capture, keep: Collection[str] = ()) -> None:
        super().__init__(given, capture, keep)
        self._performances: dict[Design, Performance] = {}
        self._meet(job_of(given).needs(capture))
        self.job = job_of(self.design)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.job, self.capture)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.analysis)

    @cached_property
    def obstacle(self) -> Advice | None:
        if self._obstacle or self.analysis.is_related:
            return self._obstacle
        # A path that changes can hide from a fixed filter.
        if self.judge.outcome(self.design).scores.frozen_erle_db > 1:
            return None
        return diagnoses.unrelated(self.analysis)

    def fitted(self) -> list[Change]:
        changes = Search(self.judge, self._keep, smallest=True).run()
        lost = self._held_out_gain_db(changes) < -_WORTH_ADVICE_DB
        return [*self.needs, *([] if lost and self.judge.has_margin(self.design) else changes)]

    def advised(self, diverged: bool) -> list[Change]:
        judge, given = self.judge, self.judge.outcome(self.design)
        loud = self.capture.fitting_rms(self.design) > _LOUDER_THAN_TOLD * self.design.input_rms
        at_risk = diverged or given.diverged or (loud and not judge.has_margin(self.design))
        if not at_risk and abs(judge.shortfall_db(given.held_out)) < NEAR_DB:
            return self._in_effect([])
        changes = Search(judge, self._keep, smallest=False).run()
        found = judge.outcome(self._on_top(changes))
        gain = min(
            judge.gain_db(given.compared, found.compared), 2 * self._held_out_gain_db(changes)
        )
        helps = gain > (-_HARMLESS_DB if at_risk else _WORTH_ADVICE_DB) and not found.diverged
        return self._in_effect(changes if helps else [])

    def _in_effect(self, changes: list[Change]) -> list[Change]:
        """With the needs, but not a sample rate that would change nothing."""
        unset = self._on_top(changes).replace(sample_rate=None)
        idle = "sample_rate" in unset.unused_keys and not unset.structure.schedule.leak
        idle |= self.design.rate == self._given.rate
        needs = [need for need in self.needs if need.costs or not idle]
        if any(not need.costs for need in needs):
            before = self._given.replace(**settings_of(need for need in needs if need.costs))
            old, new = map(self.judge.outcome, (before, self._on_top(changes)))
            gains = (
                self.judge.gain_db(old.compared, new.compared),
                self.judge.gain_db(old.held_out, new.held_out),
            )
            if min(gains) < -_HARMLESS_DB:
                return [need if need.costs else need.without_settings() for need in needs]
        return [*needs, *changes]

    @property
    def designs_tried(self) -> int:
        return self.judge.designs_tried

    @property
    def delay(self) -> Delay | None:
        if not (arrivals := self.analysis.arrivals):
            return None
        start = self.analysis.start_for(self.design.taps)
        return Delay(arrivals.peak, *arrivals.span, **delay_keys(start))

    @property
    def own_window_db(self) -> float:
        return self.analysis.own_window_db

    @property
    def holds_wanted_signal(self) -> bool:
        return self.analysis.holds_wanted_signal

    def panel(self, weights: Values) -> Panel | None:
        return job_of(self._given).panel(self.analysis, weights, self.judge.play(self._given, 0))

    def _on_top(self, changes: list[Change]) -> Design:
        return self.design.replace(**settings_of(changes))

    def findings(self, design: Design, shown: Design) -> Iterator[Advice]:
        analysis, outcome = self.analysis, self.judge.outcome(design)
        blocked = design.structure.dc_shift is not None
        offsets = diagnoses.offsets(analysis)
        if offsets and blocked == (self.design.structure.dc_shift is not None):
            fate = "dc_block takes about a second to remove" if blocked else "the scores leave out"
            yield Advice("offset", f"{offsets}, which {fate}", {})
        if self.obstacle:
            yield self.obstacle
            return
        yield from diagnoses.drift(analysis)
        if outcome.diverged:
            return
        found = self.performance(design)
        reached = found.frozen_erle_db or 0
        shortfall = min(found.best_fixed_erle_db or 0, DEEPEST_DB) - reached
        far = _POOR_DB if reached > _POOR_DB else 2 * NEAR_DB
        if analysis.holds_wanted_signal:
            if not self.job.wants_the_rest and found.removed_db is not None:
                yield Advice("unexplained", self.job.unexplained(self.performance(shown)), {})
        elif shortfall > far and not analysis.drift and (blocked or not offsets):
            yield Advice(
                "convergence",
                f"frozen, the core ends {shortfall:.0f} dB short of the best fixed filter, which "
                f"has {analysis.needed.taps:,} taps: record for longer, to see where it settles",
                {},
            )
        if outcome.scores.model.saturations.y > self.capture.samples / 1000:
            yield Advice(
                "clipping", "y saturates often: scale d down, and check it for clipping", {}
            )

    def performance(self, design: Design) -> Performance:
        if design not in self._performances:
            played = self.judge.play(design, self.capture.compared.start)
            self._performances[design] = held_out(self.analysis, played)
        return self._performances[design]

    def _held_out_gain_db(self, changes: list[Change]) -> float:
        before, after = (self.judge.outcome(d) for d in (self.design, self._on_top(changes)))
        return self.judge.gain_db(before.held_out, after.held_out)
