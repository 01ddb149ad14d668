"""Echo cancellation: a normalised step learns a path from signals like speech."""

import numpy as np

from ..design.structure import Structure
from ..signals.stimuli import Reals
from .made_up import Source, Trial, TrialMaker, clipped, gaussian, through_channel
from .paths import PathJob

SPEECH_LIKE = "speech-like"


class Echo(PathJob):
    @staticmethod
    def suits(structure: Structure) -> bool:
        return structure.step.follows_level

    def stresses(self) -> dict[str, TrialMaker]:
        return {SPEECH_LIKE: self._speech_trial}

    def _power_source(self) -> tuple[Source, str]:
        return gaussian(self.input_rms), f"white noise of RMS {self.input_rms:g}"

    def _speech_trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        shape = samples, self.lines.inputs
        return through_channel(rng, clipped(self._speech), shape, response, snr_db)

    def _speech(self, rng: np.random.Generator, shape: tuple[int, int]) -> Reals:
        """A sharp resonance that swells and fades: what makes speech hard for a normalised step."""
        # It is slow to load, and only tuning needs it.
        from scipy.signal import lfilter

        x = lfilter([1], [1, -1.8, 0.9], rng.normal(size=shape), axis=0)
        x *= np.sin(np.pi * (np.arange(len(x)) / 1600 + rng.random()))[:, None] ** 2
        return x * min(self.input_rms / x.std(), 1 / np.abs(x).max())
