"""Line enhancement: one signal is predicted from its past, so y keeps its tones and e its noise."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..signals import channels, iq
from ..signals.alignment import Arrivals
from ..signals.coding import Coding
from ..signals.files import Recording
from ..signals.least_squares import FixedFilter, least_squares
from ..signals.stimuli import Reals
from .base import Job
from .delays import window_start
from .fit.analysis import Analysis
from .fit.capture import Capture
from .fit.judge import Played
from .fit.proposals import Change
from .made_up import Stimuli, Trial, power_generators
from .panels import spectra
from .results import Panel, Performance, decibels

_TONES = 2
_DELAYS = (1, 2, 4, 8, 16, 32, 64, 128)
_PROBE_TAPS, _PROBE_SAMPLES = 32, 1 << 15


class Enhance(Job):
    name = "enhance"
    may_move_window = False
    wants_the_rest = True
    # What is left of the noise in y counts until it is 20 dB below that in x.
    tolerance = rest_counts = 0.01
    usual_snr_db = 0.0
    unrelated = "nothing in x follows from its past: it holds no tone that stands out of the noise"
    without_true_weights = "an enhancer has none: ask for --erle"

    @property
    def earliest_lag(self) -> int:
        return max(window_start(self.design), 1)

    def trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        """Tones in noise, which the channel colours."""
        self._require_one_rate()
        turns = np.outer(np.arange(samples), rng.uniform(0.03, 0.3, _TONES)) + rng.random(_TONES)
        tones = np.sin(2 * np.pi * turns).sum(1) * (2 / _TONES) ** 0.5
        if self.lines.parts == 2:
            tones = 1j * tones + np.cos(2 * np.pi * turns).sum(1) * (2 / _TONES) ** 0.5
        white = iq.joined_columns(rng.normal(size=(samples, self.lines.parts)), self.lines.parts)
        noise = channels.through(white, response[0] / np.linalg.norm(response[0]))
        share = 1 / (1 + 10 ** (-snr_db / 10))
        clean = tones * self.input_rms * share**0.5
        x = iq.clipped(clean + noise * self.input_rms * (1 - share) ** 0.5)
        return Trial(np.tile(x[:, None], self.lines.inputs), x, clean=clean)

    def built_in_response(self, longest: int, seed: int) -> Reals:
        return np.ones((self.lines.inputs, 1))

    def x_rms(self, response: Reals) -> float:
        return self.input_rms

    def output_rms(self, response: Reals) -> float:
        return self.input_rms

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        if channel or pam_spacing:
            raise InputError("--channel and --pam-spacing are for a path: an enhancer has none")
        white = np.ones((1, 1))
        trials = [self.trial(rng, white, 0, samples) for rng in power_generators(count)]
        text = f"two tones in as much white noise, at an RMS of {self.input_rms:g}"
        return Stimuli.of(text, trials, self.structure.formats.sample)

    def open(
        self,
        xs: Sequence[str | Path],
        d: str | Path | None,
        coding: Coding,
        *,
        without_d: bool = False,
    ) -> Recording:
        if not d:
            self._require_one_rate()
        return super().open(xs, d or xs[0], coding)

    def _require_one_rate(self) -> None:
        if self.lines.samples_per_symbol > 1:
            raise InputError("an enhancer predicts every sample of x: set samples_per_symbol = 1")

    def d_for(self, rng: np.random.Generator, x: Reals, response: Reals, snr_db: float) -> Reals:
        raise InputError("an enhancer takes --x alone, or --channel alone to colour made-up noise")

    def needs(self, capture: Capture) -> Iterator[Change]:
        yield from super().needs(capture)
        if window_start(self.design) < 1 and capture.is_one_signal:
            delay = _decorrelation_delay(capture)
            reason = "with no delay the filter sees the sample that it is to predict, and is a wire"
            settings = {"bulk_delay": self.structure.error.delay + delay}
            yield Change(
                "wire", f"{reason}; the noise has forgotten itself after {delay}", settings
            )

    def find_arrivals(self, x: Reals, d: Reals) -> Arrivals | None:
        return None

    def verdict(self, performance: Performance) -> tuple[tuple[str, str], ...]:
        if performance.removed_db is None:
            return super().verdict(performance)
        share, accuracy = performance.explained_share, decibels(performance.removed_db)
        return (("predictable", f"{share:.0%} of x, which y follows to {accuracy}"),)

    def panel(self, analysis: Analysis, weights: Reals, played: Played) -> Panel | None:
        rows = slice(len(played.y) // 2, None)
        signals = {"x, before": played.d[rows], "y, after": played.y[rows]}
        return spectra("Spectra over the second half", analysis.capture.rate, signals)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        return 0

    def without_first_taps(self, count: int) -> dict[str, Any]:
        return {}


def _decorrelation_delay(capture: Capture) -> int:
    """Coloured noise can be predicted a little way ahead, and a tone as far as you like."""
    d = capture.d[capture.fitted][-_PROBE_SAMPLES:]
    if len(d) < 2 * _DELAYS[-1]:
        return 1
    x = (d - d.mean())[:, None]

    def error(delay: int) -> float:
        nothing = FixedFilter(delay, np.zeros((1, _PROBE_TAPS)))
        return float(np.var(d - least_squares(x, x[:, 0], np.ones(len(d)), nothing).output(x)))

    errors = [error(delay) for delay in _DELAYS]
    steady = (
        n for n, now, later in zip(_DELAYS, errors, errors[2:], strict=False) if later < 1.03 * now
    )
    return next(steady, 1)
