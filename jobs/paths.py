"""What `identify`, `echo` and `noise` share: d holds x through a path, which the taps learn."""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ..signals import channels, iq
from ..signals.iq import Values
from ..signals.metrics import energy
from ..signals.stimuli import PAM5, Reals, noise_below
from .base import Job
from .delays import window_start
from .fit.capture import Capture
from .fit.proposals import Change
from .made_up import (
    SNR_DB,
    Source,
    Stimuli,
    Trial,
    TrialMaker,
    clipped,
    echo_of,
    gaussian,
    pam,
    power_generators,
    rounded,
    speech_like,
    through_channel,
)

CHANNELS = ("sparse", "dispersive")
SPEECH_LIKE = "speech-like"

# Gaussian input fits full scale at four standard deviations.
_GAUSSIAN_UP_TO_RMS = 0.25
_PAM5_SPACING = PAM5[1] - PAM5[0]
_DECAY_DB = 40


class PathJob(Job):
    without_true_weights = "signals do not give one: add --channel, or ask for --erle"
    quieter_channel = ", or lower input_rms"

    def trial(
        self, rng: np.random.Generator, response: Values, snr_db: float, samples: int
    ) -> Trial:
        rms = self.input_rms
        white = gaussian(rms) if rms <= _GAUSSIAN_UP_TO_RMS else pam(rms * 8**0.5)
        return through_channel(rng, clipped(white), (samples, self.lines), response, snr_db)

    def built_in_response(self, longest: int, seed: int) -> Reals:
        """An echo that dies away over `longest` taps."""
        rng = np.random.default_rng(seed)
        taps = self.as_weights(rng, channels.dispersive(rng, self.lines.inputs * longest))
        echo = taps.reshape(self.lines.inputs, -1) * np.logspace(0, -_DECAY_DB / 20, longest)
        delay = max(window_start(self.design), 0) * self.lines.samples_per_symbol
        return np.pad(0.5 * echo / np.linalg.norm(echo), ((0, 0), (delay, 0)))

    def x_rms(self, response: Values) -> float:
        return self.input_rms

    def output_rms(self, response: Values) -> float:
        return self.input_rms * float(np.linalg.norm(response))

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        rngs, sample = power_generators(count), self.structure.formats.sample
        responses = _responses(rngs, self.lines.total_taps, channel)
        responses = np.array([self.as_weights(*pair) for pair in zip(rngs, responses, strict=True)])
        source, text = _spaced_pam(pam_spacing) if pam_spacing else self._power_source()
        source, shape = rounded(source, sample), (samples, self.lines)
        delays = {"x_delay": self.lines.delay, "d_delay": self.structure.error.delay}
        trials = [
            through_channel(rng, source, shape, response, **delays)
            for rng, response in zip(rngs, responses, strict=True)
        ]
        text += f" through a {channel or 'sparse'} channel at {SNR_DB} dB SNR"
        return Stimuli.of(text, trials, sample, iq.split(responses))

    def _power_source(self) -> tuple[Source, str]:
        """The paper's. Halving keeps the levels' bit patterns, which decide the activity."""
        octaves = min(round(math.log2(self.input_rms / np.std(PAM5))), 0)
        return _spaced_pam(max(_PAM5_SPACING * 2**octaves, self.structure.formats.sample.lsb))

    def true_weights(self, response: Values) -> tuple[Reals, float]:
        spacing = self.lines.samples_per_symbol
        start, before = self.lines.delay * spacing, self.structure.error.delay * spacing
        end = start + self.lines.taps
        inside = np.pad(response, ((0, 0), (before, end)))[:, start:end].flatten()
        by_address = iq.split(inside + 0j).ravel() if self.lines.parts == 2 else inside
        return by_address, max(0.0, energy(response) - energy(inside))

    def d_for(self, rng: np.random.Generator, x: Values, response: Values, snr_db: float) -> Values:
        echo = echo_of(x, response, self.lines)
        return echo + noise_below(rng, echo, snr_db)

    def needs(self, capture: Capture) -> Iterator[Change]:
        yield from super().needs(capture)
        if not capture.is_one_signal:
            return
        same = "x and d are the same signal"
        if window_start(self.design) > 0:
            yield Change("same", f"{same}, so this is a line enhancer", {"job": "enhance"})
        else:
            way_out = 'name two signals or, to find the tones in one, set job = "enhance"'
            yield Change("same", f"{same}, so the filter can only become a wire: {way_out}")

    def stresses(self) -> dict[str, TrialMaker]:
        return {SPEECH_LIKE: self._speech_trial} if self.structure.step.follows_level else {}

    def _speech_trial(
        self, rng: np.random.Generator, response: Values, snr_db: float, samples: int
    ) -> Trial:
        source, shape = clipped(speech_like(self.input_rms)), (samples, self.lines)
        return through_channel(rng, source, shape, response, snr_db)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        return 0 if "bulk_delay" in keep else self.lines.taps - 1

    def without_first_taps(self, count: int) -> dict[str, Any]:
        return {"bulk_delay": self.lines.delay + count // self.lines.samples_per_symbol}


def _spaced_pam(spacing: float) -> tuple[Source, str]:
    return pam(spacing, range(-2, 3)), f"PAM-5 at 0, ±{spacing:g}, ±{2 * spacing:g}"


def _responses(rngs: list[np.random.Generator], taps: int, channel: str | None) -> Reals:
    if channel == "dispersive":
        return np.array([channels.dispersive(rng, taps) for rng in rngs])
    drawn = np.array([channels.sparse(rng, taps) for rng in rngs])
    # The large taps keep the same places, so that the mean energy by tap shows them.
    responses = np.zeros_like(drawn)
    responses[:, drawn[0] != 0] = drawn[drawn != 0].reshape(len(rngs), -1)
    return responses
