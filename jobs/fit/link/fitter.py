"""A receiver fitted to a capture of its link, with or without the symbols that were sent."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from ....design import Design
from ....signals import iq
from ....signals.agreement import MOST_SAMPLES_A_SYMBOL
from ....signals.metrics import finite, ratio_db
from ...delays import delay_keys
from ...results import Advice, Delay, Performance
from ...run.link_scores import slicer_of
from ...run.playback import NO_TRAINING
from ..base import BaseFitter
from ..capture import FEWEST_SAMPLES, Capture
from ..proposals import Change, sample_rate, settings_of
from . import diagnoses
from .acquire import acquire, spacing_change
from .arrival import Arrival, find_arrival
from .best import BestReceiver
from .constellation import levels_of
from .proposals import Sizes, offset_of_x, open_eye, proposed
from .search import Search
from .trials import FLOOR, Score, Trials

_WORTH_ADVICE_DB = 2
_POOR_DB = 6
# In standard deviations from a level to a threshold: decisions are then wrong a few times in 100.
_CLOSED_EYE = 2
_NEVER_LOCKS = (
    "no blind start opens an eye in x: check that it is PAM, QPSK or square QAM, and give 30,000 "
    "symbols or more, or --d"
)


class LinkFitter(BaseFitter):
    def __init__(
        self, given: Design, capture: Capture, keep: Collection[str] = (), train: int | None = None
    ) -> None:
        super().__init__(given, capture, keep)
        self._trains = not given.structure.blind or (train or 0) > 0
        if not self._trains and capture.samples < len(capture.all_x) / 2:
            self.capture = capture.with_d_from(None)
        self._arrival: Arrival | None = None
        self._best: BestReceiver | None = None
        if self.capture.samples < FEWEST_SAMPLES:
            message = f"no advice can be given on fewer than {FEWEST_SAMPLES} symbols"
            self._obstacle = Advice("length", message, {})
        elif self.capture.has_d:
            self._follow_d()
        else:
            self._follow_decisions()
        self._meet(sample_rate(self.capture, self.design))
        ends = self.capture.fitted.stop
        ends = ends if train is None else min(train - self.capture.start, ends)
        self._trials = Trials(self.capture, max(ends, 0) if self._trains else NO_TRAINING)

    def _follow_d(self) -> None:
        self._meet(levels_of(self.capture.d, self.design, trains=self._trains))
        own = self.capture.samples_per_symbol
        for spacing in dict.fromkeys([own, *range(1, MOST_SAMPLES_A_SYMBOL + 1)]):
            capture = self.capture.at_spacing(spacing)
            if arrival := find_arrival(capture.all_x, capture.d):
                break
        else:
            message = "x shows no trace of the symbols in d: check the files, or record more"
            self._obstacle = self._cause(Advice("unrelated", message, {}))
            return
        self._meet(spacing_change(self.design, spacing))
        if arrival.conjugated and self._trains:
            reason = "x is the mirror image of d, which no filter undoes: swap I and Q, as FILE:Q,I"
            self._meet([Change("conjugate", reason)])
        if (early := -arrival.taps.peak) > 0 and not self._trains:
            # A blind core has no delay to set, and may start anywhere among the symbols.
            capture = capture.with_d_from(early)
            arrival = replace(arrival, taps=replace(arrival.taps, lags=arrival.taps.lags + early))
        if not self._obstacle:
            self.capture, self._arrival = capture, arrival
            symbols, lines = capture.d[capture.fitted], self.design.structure.lines
            # Where x starts late, the symbols that it holds may all lie in the last part.
            symbols = symbols if len(symbols) > -2 * arrival.taps.peak else capture.d
            if not self._trains:
                symbols = iq.with_peak(symbols, max(slicer_of(self.design).symbols))
            self._best = BestReceiver(capture.all_x, symbols, arrival, lines)

    def _follow_decisions(self) -> None:
        if found := acquire(self.design, self.capture, self._keep):
            self._meet(found.needs)
            self.capture, self._best = found.capture, found.best
        else:
            self._obstacle = self._cause(Advice("acquisition", _NEVER_LOCKS, {}))

    def _cause(self, otherwise: Advice) -> Advice:
        causes = diagnoses.timing(self.design, self.capture)
        return next(causes, None) or next(self._far_carrier(), otherwise)

    def _far_carrier(self) -> Iterator[Advice]:
        return diagnoses.carrier(self.carrier_offset, self.capture)

    @cached_property
    def _sizes(self) -> Sizes:
        assert self._best
        return Sizes(self.design, self._best, self._keep, self._trains)

    @property
    def needs_a_receiver(self) -> bool:
        """Whether a plain equaliser's signals call for more samples a symbol, or for feedback."""
        if self._obstacle:
            return self._obstacle.topic == "rate"
        return self.capture.samples_per_symbol > 1 or any(self._sizes.feedback_options)

    @property
    def obstacle(self) -> Advice | None:
        return self._obstacle

    @property
    def baseline(self) -> Design:
        return self._given

    def fitted(self) -> list[Change]:
        changes = self._search(smallest=True)
        lost = self._gains_db(changes)[1] < -_WORTH_ADVICE_DB
        return [*self.needs, *([] if lost else changes)]

    def advised(self, diverged: bool) -> list[Change]:
        needs = [need for need in self.needs if need.costs]
        given, sizes = self._trials.outcome(self.design).compared, self._sizes
        least_db = ratio_db(sizes.least_error(sizes.feedback_options[-1]), 1)
        if given.cost_db < least_db + _WORTH_ADVICE_DB:
            return needs
        changes = self._search(smallest=False)
        compared, held_out = self._gains_db(changes)
        return [*needs, *changes] if min(compared, 2 * held_out) > _WORTH_ADVICE_DB else needs

    def _search(self, *, smallest: bool) -> list[Change]:
        changes = proposed(self._sizes, self.capture, smallest=smallest)
        return Search(self.design, self._trials, self._keep, smallest=smallest).run(changes)

    def _gains_db(self, changes: list[Change]) -> tuple[float, float]:
        designs = self.design, self.design.replace(**settings_of(changes))
        old, new = map(self._trials.outcome, designs)
        return (
            old.compared.cost_db - new.compared.cost_db,
            old.held_out.cost_db - new.held_out.cost_db,
        )

    def findings(self, design: Design, shown: Design) -> Iterator[Advice]:
        if self.obstacle:
            yield self.obstacle
            return
        if (offset := offset_of_x(self.capture)) and design.structure.dc_shift is None:
            yield Advice("offset", f"{offset}, which adds to the error: take it out", {})
        yield from (timing := [*diagnoses.timing(design, self.capture)])
        found = self.performance(design)
        best_db, far = found.best_evm_db or 0, [] if found.locked else [*self._far_carrier()]
        best = f"the best fixed receiver of this size has an EVM of {best_db:z.1f} dB"
        if far or timing:
            yield from far
        elif best_db > ratio_db(open_eye(design, _CLOSED_EYE), 1):
            yield Advice("unexplained", f"{best}, a closed eye: check x for noise and nulls", {})
        elif not found.locked or (found.evm_db or 0) > best_db + _POOR_DB:
            yield Advice("convergence", f"{best}: record for longer, to see where this settles", {})

    def performance(self, design: Design) -> Performance:
        reads = design.structure.lines.samples_per_symbol == self.capture.samples_per_symbol
        score = self._trials.outcome(design).held_out if reads else Score(0, locked=False)
        best_db = self._best_db(design)
        return Performance(
            frozen_erle_db=None,
            best_fixed_erle_db=finite(-best_db),
            explained_share=None,
            removed_db=None,
            drift_ppm=None,
            has_wanted_signal=False,
            diverged=False,
            evm_db=finite(score.evm_db),
            best_evm_db=finite(best_db),
            locked=score.locked,
        )

    def _best_db(self, design: Design) -> float:
        assert self._best
        own = Sizes(design, self._best, self._keep, self._trains).own
        return ratio_db(self._best.error(self._best.placed(own.taps, own.feedback)) + FLOOR, 1)

    @property
    def designs_tried(self) -> int:
        return len(self._trials.outcomes)

    @property
    def delay(self) -> Delay | None:
        if not (self._best and self._arrival and self._trains):
            return None
        taps, own = self._arrival.taps, self._sizes.own
        placed = self._best.placed(own.taps, own.feedback)
        suffices = self._best.error(own) <= 1.05 * self._best.error(placed) + FLOOR
        return Delay(taps.peak, *taps.span, **delay_keys(-(own if suffices else placed).delay))

    @property
    def own_window_db(self) -> float:
        return -self._best_db(self.design)

    @cached_property
    def carrier_offset(self) -> float | None:
        if self.design.structure.parts == 1:
            return None
        return (
            self._best.offset if self._best else diagnoses.offset_from_x(self.design, self.capture)
        )
