"""What `identify` and `echo` share: d is x through an unknown path, which the taps learn."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ..signals import channels
from ..signals.alignment import Arrivals, find_arrivals
from ..signals.stimuli import PAM5, Reals
from .base import Job
from .made_up import (
    SNR_DB,
    Source,
    Stimuli,
    Trial,
    clipped,
    gaussian,
    pam,
    power_generators,
    rounded,
    through_channel,
)
from .results import Delay
from .run.advice import POOR_ERLE_DB, WORTH_HARDWARE_DB, Adviser
from .run.statistics import Excerpt, Statistics, delay_keys, window_start

CHANNELS = ("sparse", "dispersive")

# Gaussian input fits full scale at four standard deviations.
_GAUSSIAN_UP_TO_RMS = 0.25
_PAM5_SPACING = PAM5[1] - PAM5[0]
_DECAY_DB = 40


class PathStatistics(Statistics):
    _excerpt_energy = -1.0

    def describe(self, delay: Delay) -> str:
        found = f"the echo is at {delay.first} to {delay.last} samples, strongest at {delay.peak}"
        if delay.reference_delay:
            return f"{found}; reference_delay = {delay.reference_delay} fits"
        return f"{found}; bulk_delay = {delay.bulk_delay} fits"

    def _consider(self, pair: Excerpt) -> None:
        energy = sum(np.einsum("si,si", x, x, dtype=np.float64) for x, _ in pair)
        if energy >= self._excerpt_energy:
            self._excerpt, self._excerpt_energy = pair, energy

    def _find_arrivals(self) -> Arrivals | None:
        x, d = map(np.concatenate, zip(*self._excerpt, strict=True))
        found = find_arrivals(x, d[:, None])
        window = window_start(self.design), self.design.taps
        if found and self.scores.erle_db > 20 and found.share_outside(*window) > 0.1:
            # The taps could not have done so well: x repeats, and these are copies of the echo.
            return found.inside(*window)
        return found

    def _best_start(self, arrivals: Arrivals) -> int:
        # Room in front of the response is not worth a reference delay.
        return max(arrivals.best_start(self.design.taps), min(arrivals.span[0], 0))


class PathAdviser(Adviser):
    def alignment(self) -> None:
        arrivals, delay, design = (
            self.statistics.arrivals,
            self.statistics.delay,
            self.latest.design,
        )
        if not arrivals or not delay:
            return
        outside = arrivals.share_outside(self.start, design.taps)
        if not outside or outside < 0.1 * 10 ** (-max(self.run.erle_db, 0) / 10):
            return
        moved = delay_keys(delay.bulk_delay - delay.reference_delay)
        options = [moved]
        if (length := delay.last - delay.first + 1) > design.taps:
            taps = min(1 << length.bit_length(), 4096)
            start = max(arrivals.best_start(taps), min(delay.first, 0))
            options.append(delay_keys(start) | {"taps": taps})
        # A wrong level would hide the gain, so these trials run at the right one.
        level = {"input_rms": self.statistics.fitting_rms(design)} if self.level_is_far() else {}
        before = self.trial(level)
        best, merit = None, before.merit_db if before else -math.inf
        for option in options:
            trial = self.trial(option | level)
            if trial and not trial.diverged and trial.merit_db > merit + WORTH_HARDWARE_DB:
                best, merit = option, trial.merit_db
        if best is None and outside > 0.9 and self.run.erle_db < POOR_ERLE_DB:
            best = options[-1]
        if best is not None:
            message = (
                f"the echo lies at delays of {delay.first:,} to {delay.last:,} samples, and the "
                f"taps cover {self.start:,} to {self.start + design.taps - 1:,}"
            )
            if delay.peak < 0:
                message += " (d comes before x: are they swapped?)"
            self.say("delay", message, best)

    def failure(self) -> str | None:
        if self.latest.erle_db < POOR_ERLE_DB:
            return "little of d is removed: record more, or check its end for noise or talk"
        return None


class PathJob(Job):
    statistics = PathStatistics
    adviser = PathAdviser
    without_true_weights = "signals do not give one: add --channel, or ask for --erle"
    quieter_channel = ", or lower input_rms"

    def trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        rms = self.input_rms
        white = gaussian(rms) if rms <= _GAUSSIAN_UP_TO_RMS else pam(rms * 8**0.5)
        return through_channel(rng, clipped(white), (samples, self.lines.inputs), response, snr_db)

    def built_in_response(self, longest: int, seed: int) -> Reals:
        """An echo that dies away over `longest` taps."""
        taps = channels.dispersive(np.random.default_rng(seed), self.lines.inputs * longest)
        echo = taps.reshape(self.lines.inputs, -1) * np.logspace(0, -_DECAY_DB / 20, longest)
        delay = max(window_start(self.design), 0)
        return np.pad(0.5 * echo / np.linalg.norm(echo), ((0, 0), (delay, 0)))

    def x_rms(self, response: Reals) -> float:
        return self.input_rms

    def output_rms(self, response: Reals) -> float:
        return self.input_rms * float(np.linalg.norm(response))

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        rngs, sample = power_generators(count), self.structure.formats.sample
        responses = _responses(rngs, self.lines.total_taps, channel)
        source, text = _spaced_pam(pam_spacing) if pam_spacing else self._power_source()
        source, shape = rounded(source, sample), (samples, self.lines.inputs)
        delays = {"x_delay": self.lines.delay, "d_delay": self.structure.error.delay}
        trials = [
            through_channel(rng, source, shape, response, **delays)
            for rng, response in zip(rngs, responses, strict=True)
        ]
        text += f" through a {channel or 'sparse'} channel at {SNR_DB} dB SNR"
        return Stimuli.of(text, trials, sample, responses)

    def _power_source(self) -> tuple[Source, str]:
        """The paper's. Halving keeps the levels' bit patterns, which decide the activity."""
        octaves = min(round(math.log2(self.input_rms / np.std(PAM5))), 0)
        return _spaced_pam(max(_PAM5_SPACING * 2**octaves, self.structure.formats.sample.lsb))

    def true_weights(self, response: Reals) -> tuple[Reals, float]:
        start, end = self.lines.delay, self.lines.delay + self.lines.taps
        inside = np.pad(response, ((0, 0), (self.structure.error.delay, end)))[:, start:end]
        inside = inside.flatten()
        return inside, max(0.0, float(np.sum(response**2) - np.sum(inside**2)))

    def d_for(self, rng: np.random.Generator, x: Reals, response: Reals, snr_db: float) -> Reals:
        return channels.received(rng, x, response, snr_db)

    def at_level(self, trial: Trial, gain: float) -> Trial:
        return Trial(trial.x * gain, trial.d * gain, trial.lead)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        return 0 if "bulk_delay" in keep else self.lines.taps - 1

    def without_first_taps(self, count: int) -> dict[str, Any]:
        return {"bulk_delay": self.lines.delay + count}

    def remedies(self, response: Reals) -> list[dict[str, Any]]:
        """Put the taps where they cover most of it."""
        taps = self.lines.taps
        energy = np.cumsum(np.pad(np.sum(response**2, 0), (1, taps)))
        first = int(np.argmax(energy[taps:] - energy[:-taps]))
        return [{"bulk_delay": first + self.structure.error.delay}]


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
