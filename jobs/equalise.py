"""Equalisation: d is the symbols that were sent, x is what arrives, and a slicer decides."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..common.errors import InputError
from ..design import Design
from ..design.structure import Sliced, Structure
from ..signals import channels, stimuli
from ..signals.alignment import Arrivals, find_arrivals
from ..signals.coding import Coding
from ..signals.files import Codes
from ..signals.metrics import finite
from ..signals.stimuli import Reals
from .base import Job
from .echo import Echo
from .identify import Identify
from .made_up import Stimuli, Trial, power_generators
from .results import Delay, Eye, Link, decibels
from .run.advice import Adviser
from .run.bins import Bins
from .run.decisions import Decisions
from .run.playback import Block, Playback
from .run.scores import Scores
from .run.statistics import Excerpt, Statistics, delay_keys, window_start
from .step_rules import step_behaviour

_SWEEP_LINK = (0.15, 0.8, 0.3, -0.1)
_POWER_LINK, _POWER_SNR_DB = (0.1, 1.0, 0.4, 0.15), 30
_MOST_POINTS = 8000
_SYMBOLS_TRIED = 12_000


def _slicer(design: Design) -> Sliced:
    assert isinstance(design.structure.error, Sliced)
    return design.structure.error


class _Scores(Scores):
    figure = "MSE"

    def __init__(self, design: Design, playback: Playback) -> None:
        super().__init__(design, playback)
        self.decisions = Decisions(_slicer(design), playback)

    def _add(self, block: Block) -> None:
        super()._add(block)
        self.decisions.add(block)

    @property
    def residual(self) -> Bins:
        return self.miss

    @property
    def link(self) -> Link:
        return Link(
            train=self.playback.train,
            mse_db=finite(self.mse_db),
            symbol_error_rate=self.decisions.error_rate,
            symbol_errors=int(self.decisions.wrong.tail),
            symbols_scored=int(self.decisions.scored.tail),
            locked=not self.decisions.lost_lock,
        )

    def lines(self) -> tuple[tuple[str, str], ...]:
        link = self.link
        errors = "not scored, since d ends before the last quarter"
        if (rate := link.symbol_error_rate) is not None:
            errors = f"{rate:.2g} ({link.symbol_errors:,} in {link.symbols_scored:,})"
        against = "the symbols" if link.symbols_scored else "its own decisions"
        return (
            ("training", f"{link.train:,} symbols"),
            ("MSE", f"{decibels(link.mse_db)} over the last quarter, against {against}"),
            ("symbol error rate", errors),
        )


class _Statistics(Statistics):
    scores: _Scores

    def __init__(self, scores: Scores) -> None:
        super().__init__(scores)
        self._points = [np.zeros((0, 3))]

    def add(self, block: Block) -> None:
        super().add(block)
        lsb = self.design.formats.sample.lsb
        stride = math.ceil(self.playback.samples / _MOST_POINTS) | 1
        rows = np.arange(-block.start % stride, len(block.d), stride)
        columns = [block.start + rows, block.x[rows, 0] * lsb, block.outputs.y[rows] * lsb]
        self._points.append(np.column_stack(columns))

    @property
    def symbols(self) -> Codes:
        """The start of d."""
        return np.concatenate([d for _, d in self._excerpt])[: self.playback.recording.d_samples]

    @property
    def eye(self) -> Eye:
        slicer, link = _slicer(self.design), self.scores.link
        points = np.concatenate(self._points)
        return Eye(points, slicer.symbols, link.locked, link.train + slicer.delay)

    def describe(self, delay: Delay) -> str:
        found = f"x lags d by {delay.peak} sample(s)"
        if delay.bulk_delay:
            return f"{found}; bulk_delay = {delay.bulk_delay} fits"
        return f"{found}; reference_delay = {delay.reference_delay} fits"

    def _consider(self, pair: Excerpt) -> None:
        # The symbols are sure to be known only at the start.
        if len(self._excerpt) < 2:
            self._excerpt = pair

    def _find_arrivals(self) -> Arrivals | None:
        return find_arrivals(self.symbols[:, None], np.concatenate([x for x, _ in self._excerpt]))

    def _best_start(self, arrivals: Arrivals) -> int:
        """Train with the main cursor at several taps; keep the design's own if it does as well."""
        cursor, known = arrivals.peak, self.playback.recording.d_samples
        design = self.design.replace(initial_weights=None)
        design = step_behaviour(design).told_level(self.fitting_rms(design))
        own = window_start(design)
        starts = sorted({-cursor - design.taps * eighth // 8 for eighth in range(1, 8)})
        symbols = min(known, max(_SYMBOLS_TRIED, 50 * design.total_taps))
        samples = min(self.playback.samples, symbols + max(cursor, 0))
        training = replace(self.playback, samples=samples, train=known)

        def merit(start: int) -> float:
            scores = self.scores.of_other(design.replace(**delay_keys(start)), training)
            # Outside the symbols the score would be against decisions, or against zeros.
            enough = scores.decisions.scored.tail > scores.miss.quarter / 2
            return scores.merit_db if enough else -math.inf

        merits = {start: merit(start) for start in starts}
        best = max(merits.values())
        if 0 <= -cursor - own < design.taps and merit(own) >= best - 1:
            return own
        good = [start for start in starts if merits[start] >= best - 0.5]
        return good[len(good) // 2]


class _Adviser(Adviser):
    run: _Scores
    latest: _Scores
    statistics: _Statistics

    def stability(self) -> None:
        super().stability()
        if reason := self.run.decisions.lost_lock:
            self.say("lock", f"the decisions have lost lock, so a small e means nothing: {reason}")

    def alignment(self) -> None:
        self._levels()
        self._cursor()

    def failure(self) -> str | None:
        if self.latest.decisions.lost_lock:
            return "the eye does not stay open: train for longer, or check x for noise and nulls"
        return None

    def _levels(self) -> None:
        design = self.latest.design
        found, levels = np.unique(self.statistics.symbols), np.array(_slicer(design).levels)
        if np.abs(found[:, None] - levels).min(1).max() <= np.diff(levels).min() / 16:
            return
        message = "d holds values that are not among slicer_levels"
        if len(found) > 64:
            self.say("slicer_levels", f"{message}: d must be the symbols as they were sent")
        else:
            values = (found * design.formats.sample.lsb).tolist()
            self.say("slicer_levels", message, {"slicer_levels": values})

    def _cursor(self) -> None:
        delay = self.statistics.delay
        if delay and (start := delay.bulk_delay - delay.reference_delay) != self.start:
            lag = f"x {'lags' if delay.peak >= 0 else 'leads'} d by {abs(delay.peak):,} sample(s)"
            message = f"{lag}, and the taps do better at another delay"
            self.say("delay", message, delay_keys(start))


class Equalise(Job):
    scores = _Scores
    statistics = _Statistics
    adviser = _Adviser
    tables: ClassVar = {"decisions": "decisions.csv"}
    d_may_end_early = True
    without_true_weights = "an equaliser has none: ask for --erle"

    @staticmethod
    def suits(structure: Structure) -> bool:
        return isinstance(structure.error, Sliced)

    def trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        """Each input hears the same symbols, over a path of its own."""
        symbols = stimuli.pam(rng, samples, _slicer(self.design).symbols)
        arrived = [channels.received(rng, symbols, path, snr_db) for path in response]
        return Trial(np.column_stack(arrived).clip(-1, 1), symbols)

    def built_in_response(self, longest: int, seed: int) -> Reals:
        return self._at_input_level(_SWEEP_LINK)

    def x_rms(self, response: Reals) -> float:
        symbol_power = np.mean(np.square(_slicer(self.design).symbols))
        return float(np.sqrt(symbol_power * np.sum(response**2) / self.lines.inputs))

    def output_rms(self, response: Reals) -> float:
        return self.x_rms(response)

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        if channel or pam_spacing:
            in_training = Echo if Echo.suits(self.structure) else Identify
            return in_training(self.design).power_stimuli(samples, count, channel, pam_spacing)
        link = self._at_input_level(_POWER_LINK)
        trials = [self.trial(rng, link, _POWER_SNR_DB, samples) for rng in power_generators(count)]
        text = f"the slicer's symbols over a link at {_POWER_SNR_DB} dB SNR"
        return Stimuli.of(text, trials, self.structure.formats.sample)

    def _at_input_level(self, path: Sequence[float]) -> Reals:
        response = np.tile(path, (self.lines.inputs, 1))
        return response * self.input_rms / self.x_rms(response)

    def playback(
        self, xs: Sequence[str | Path], d: str | Path, coding: Coding, train: int | None
    ) -> Playback:
        whole = super().playback(xs, d, coding, None)
        symbols = whole.train
        if train is not None and not 0 <= train <= symbols:
            raise InputError(f"--train {train}: {d} has {symbols} symbols, so give 0 to {symbols}")
        return whole if train is None else replace(whole, train=train)

    def d_for(self, rng: np.random.Generator, x: Reals, response: Reals, snr_db: float) -> Reals:
        raise InputError("an equaliser needs the symbols as --d, or --channel without --x")

    @contextmanager
    def open_tables(self, paths: Mapping[str, Path]) -> Iterator[Callable[[Block], object]]:
        lsb = self.structure.formats.sample.lsb
        line_of = {code: f"{code * lsb!r}\n" for code in _slicer(self.design).levels}.__getitem__
        with paths["decisions"].open("w", encoding="ascii", newline="") as file:
            file.write("decision\n")
            yield lambda block: file.write("".join(map(line_of, block.outputs.decision.tolist())))

    def at_level(self, trial: Trial, gain: float) -> Trial:
        return replace(trial, x=trial.x * gain)

    def steps_for_gain(self, gain: float) -> tuple[float, float]:
        # The symbols stay as they are, so the weights shrink as x grows.
        return self.step.steps_for_gain(gain, weights_shrink=True)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        room = min(self.lines.taps - 1, self.structure.error.delay)
        return 0 if "reference_delay" in keep else room

    def without_first_taps(self, count: int) -> dict[str, Any]:
        """It decides that much sooner."""
        return {"reference_delay": self.structure.error.delay - count}
