"""Equalisation: d is the symbols that were sent, x is what arrives, and a slicer decides."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from ..signals import channels, stimuli
from ..signals.alignment import Arrivals, find_arrivals
from ..signals.coding import Coding
from ..signals.iq import Values
from ..signals.metrics import energy
from ..signals.stimuli import Reals
from .base import Job
from .fit.analysis import Analysis
from .fit.capture import Capture
from .fit.link.constellation import levels_of
from .fit.proposals import Change
from .identify import Identify
from .made_up import Stimuli, Trial, power_generators
from .results import Delay, Performance, decibels
from .run.link_scores import LinkScores, slicer_of
from .run.playback import Block, Playback

_SWEEP_LINK = (0.15, 0.8, 0.3, -0.1)
_POWER_LINK, _POWER_SNR_DB = (0.1, 1.0, 0.4, 0.15), 30
_LEAST_REACH = 16


class Equalise(Job):
    name = "equalise"
    scores = LinkScores
    tables: ClassVar = {"decisions": "decisions.csv"}
    d_may_end_early = True
    without_true_weights = "an equaliser has none: ask for --erle"

    def trial(
        self, rng: np.random.Generator, response: Values, snr_db: float, samples: int
    ) -> Trial:
        """Each input hears the same symbols, over a path of its own."""
        symbols = stimuli.pam(rng, samples, slicer_of(self.design).symbols)
        arrived = [channels.received(rng, symbols, path, snr_db) for path in response]
        return Trial(np.column_stack(arrived).clip(-1, 1), symbols)

    def built_in_response(self, longest: int, seed: int) -> Reals:
        return self._at_input_level(_SWEEP_LINK)

    def x_rms(self, response: Values) -> float:
        symbol_power = np.mean(np.square(slicer_of(self.design).symbols))
        samples = self.lines.inputs * self.lines.samples_per_symbol
        return float(np.sqrt(symbol_power * energy(response) / samples))

    def output_rms(self, response: Values) -> float:
        return self.x_rms(response)

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        if channel or pam_spacing:
            return Identify(self.design).power_stimuli(samples, count, channel, pam_spacing)
        link = self._power_link()
        trials = [self.trial(rng, link, _POWER_SNR_DB, samples) for rng in power_generators(count)]
        text = f"the slicer's symbols over a link at {_POWER_SNR_DB} dB SNR"
        return Stimuli.of(text, trials, self.structure.formats.sample)

    def _power_link(self) -> Values:
        return self._at_input_level(_POWER_LINK)

    def _at_input_level(self, path: ArrayLike) -> Values:
        return self.measured(np.tile(path, (self.lines.inputs, 1)))

    def measured(self, response: Values) -> Values:
        """A receiver's gain control brings x to its level."""
        return response * self.input_rms / self.x_rms(response)

    def playback(
        self, xs: Sequence[str | Path], d: str | Path | None, coding: Coding, train: int | None
    ) -> Playback:
        whole = super().playback(xs, d, coding, None)
        symbols = whole.train
        if train is not None and not 0 <= train <= symbols:
            raise InputError(f"--train {train}: {d} has {symbols} symbols, so give 0 to {symbols}")
        return whole if train is None else replace(whole, train=train)

    def d_for(self, rng: np.random.Generator, x: Reals, response: Values, snr_db: float) -> Reals:
        raise InputError("an equaliser needs the symbols as --d, or --channel without --x")

    @contextmanager
    def open_tables(self, paths: Mapping[str, Path]) -> Iterator[Callable[[Block], object]]:
        lsb = self.structure.formats.sample.lsb
        text_of = {code: repr(code * lsb) for code in slicer_of(self.design).levels}.__getitem__
        names = ("decision", "decision_i,decision_q")[self.lines.parts - 1]

        def write(block: Block) -> None:
            parts = block.outputs.decision.reshape(len(block.d), -1).T.tolist()
            rows = zip(*(map(text_of, part) for part in parts), strict=True)
            file.write("\n".join(map(",".join, rows)) + "\n")

        with paths["decisions"].open("w", encoding="ascii", newline="") as file:
            file.write(names + "\n")
            yield write

    def verdict(self, performance: Performance) -> tuple[tuple[str, str], ...]:
        if performance.best_evm_db is None:
            return ()
        best = f"the best with these taps has an EVM of {decibels(performance.best_evm_db)}"
        return (("fixed filter", best),)

    def unexplained(self, performance: Performance) -> str:
        return "no equaliser opens this eye: check x for noise and nulls"

    def needs(self, capture: Capture) -> Iterator[Change]:
        yield from super().needs(capture)
        yield from levels_of(capture.d, self.design)

    def find_arrivals(self, x: Reals, d: Reals) -> Arrivals | None:
        return find_arrivals(d[:, None], x)

    def lags_of(self, arrivals: Arrivals) -> tuple[int, int, int]:
        """The link's inverse spreads to both sides of its main cursor."""
        first, last = arrivals.span
        reach = max(last - first, _LEAST_REACH)
        return -arrivals.peak - reach, -arrivals.peak + reach, -arrivals.peak

    def placed(self, first: int, spare: int) -> int:
        return first - spare // 2

    def misplaced(self, analysis: Analysis) -> str:
        lag = analysis.arrivals.peak if analysis.arrivals else 0
        found = f"x {'lags' if lag >= 0 else 'leads'} d by {abs(lag):,} sample(s)"
        return f"{found}, and the taps do better at another delay"

    def describe(self, delay: Delay) -> str:
        found = f"x lags d by {delay.peak} symbol(s)"
        if delay.bulk_delay:
            return f"{found}; bulk_delay = {delay.bulk_delay} fits"
        return f"{found}; reference_delay = {delay.reference_delay} fits"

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
