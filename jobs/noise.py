"""Noise cancellation: x is a reference for the noise in d, and e is the signal that is wanted."""

from dataclasses import replace

import numpy as np

from ..signals import iq
from ..signals.stimuli import Reals
from .fit.analysis import Analysis
from .fit.judge import Played
from .made_up import Stimuli, Trial, echo_of, power_generators, talker
from .panels import spectra
from .paths import PathJob
from .results import Panel, Performance, decibels


class Noise(PathJob):
    name = "noise"
    wants_the_rest = True
    # What is left of the noise counts until it is 25 dB below the wanted signal.
    tolerance = 0.003
    unrelated = "x explains none of d: check that it is a reference for the noise in d"

    def trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        noise = super().trial(rng, response, snr_db, samples)
        clean = echo_of(noise.x, response, self.lines)
        return replace(noise, d=noise.d + talker(rng, clean), clean=clean)

    def output_rms(self, response: Reals) -> float:
        return 2**0.5 * super().output_rms(response)

    def d_for(self, rng: np.random.Generator, x: Reals, response: Reals, snr_db: float) -> Reals:
        noise = super().d_for(rng, x, response, snr_db)
        return noise + talker(rng, noise)

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        noise = super().power_stimuli(samples, count, channel, pam_spacing)
        sample, pairs = (
            self.structure.formats.sample,
            zip(power_generators(count), noise.d, strict=True),
        )
        d = np.array(
            [d + iq.split(talker(rng, iq.joined(d) * sample.lsb)) / sample.lsb for rng, d in pairs]
        )
        codes = np.rint(d).clip(sample.min, sample.max).astype(np.int64)
        return replace(noise, description=f"{noise.description}, under a talker as loud", d=codes)

    def verdict(self, performance: Performance) -> tuple[tuple[str, str], ...]:
        if performance.removed_db is None:
            return super().verdict(performance)
        removed, share = decibels(performance.removed_db), performance.explained_share
        return (("noise removed", f"{removed} of what x explains, which is {share:.0%} of d"),)

    def panel(self, analysis: Analysis, weights: Reals, played: Played) -> Panel | None:
        rows = slice(len(played.y) // 2, None)
        d = played.d[rows]
        signals = {"d, before": d, "e, after": d - played.y[rows]}
        return spectra("Spectra over the second half", analysis.capture.rate, signals)
