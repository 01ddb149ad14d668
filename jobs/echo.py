"""Echo cancellation: x is a far talker, and what is left of that talker in e should be nothing."""

import numpy as np

from ..signals.stimuli import Reals
from .fit.analysis import Analysis
from .fit.judge import Played
from .made_up import Source, Trial, TrialMaker, gaussian, talker
from .paths import SPEECH_LIKE, PathJob
from .results import Panel, Performance

DOUBLE_TALK = "double talk"
_POINTS = 48


class Echo(PathJob):
    name = "echo"
    # A room's tail dies away so slowly that the last decibel would double the core.
    tolerance = 0.25

    def stresses(self) -> dict[str, TrialMaker]:
        return {SPEECH_LIKE: self._speech_trial, DOUBLE_TALK: self._double_talk}

    def _power_source(self) -> tuple[Source, str]:
        return gaussian(self.input_rms), f"white noise of RMS {self.input_rms:g}"

    def _double_talk(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        """A near talker, as loud as the echo, joins in half-way."""
        echo = self._speech_trial(rng, response, snr_db, samples)
        return Trial(echo.x, echo.d + talker(rng, echo.d) * (np.arange(samples) >= samples // 2))

    def unexplained(self, performance: Performance) -> str:
        return f"{performance.in_words}; the rest is a near talker, noise or distortion"

    def panel(self, analysis: Analysis, weights: Reals, played: Played) -> Panel | None:
        capture, width = analysis.capture, len(played.y) // _POINTS
        if width < 2:
            return None

        def powers(values: Reals) -> Reals:
            return np.var(values[: width * _POINTS].reshape(_POINTS, width), 1) + analysis.floor

        d, explained = played.d, played.explained
        # While the far end is silent there is no echo to lose.
        active = powers(explained) > np.var(explained) / 30
        outputs = {"best fixed filter": explained, "adapting": played.y}
        curves = {
            name: np.where(active, 10 * np.log10(powers(d) / powers(d - output)), np.nan)
            for name, output in (outputs | {"frozen weights": played.frozen_y}).items()
        }
        time = (capture.start + width * (np.arange(_POINTS) + 0.5)) / (capture.rate or 1)
        axis = "time (s)" if capture.rate else "sample"
        return Panel("ERLE while x is active", axis, "ERLE (dB)", time, curves)
