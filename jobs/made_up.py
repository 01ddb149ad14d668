"""Made-up signals: a source, and the one way in which it is sent through a channel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..design import Format
from ..design.structure import Lines
from ..signals import channels, stimuli
from ..signals.iq import Values, joined_columns
from ..signals.stimuli import Reals

SNR_DB = 40

Source = Callable[[np.random.Generator, tuple[int, int]], Reals]
"""Draws an x of shape (samples, inputs)."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Real or complex values, not codes. The first `lead` samples only fill the delay lines.

    x has a row for each sample of d: a symbol's samples, oldest first, and each by input.
    """

    x: Values
    d: Values
    lead: int = 0
    clean: Values | None = None
    """What y should be, where d also holds a signal that it should not follow."""
    recorded: bool = False
    """A user's own, in which d may hold anything."""

    def codes(self, sample: Format) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """In the model's shapes."""
        return stimuli.to_codes(self.x, sample), stimuli.to_codes(self.d, sample)


TrialMaker = Callable[[np.random.Generator, Reals, float, int], Trial]
"""From a response of shape (inputs, length), an SNR in dB and a number of samples."""


@dataclass(frozen=True, eq=False)
class Stimuli:
    """Sample codes. `x` and `d` have the model's shapes, after a first axis for the stimuli."""

    description: str
    x: NDArray[np.integer]
    d: NDArray[np.integer]
    responses: Reals | None = None
    """Each stimulus's channel, by address, where the weights should come to equal it."""
    recorded: bool = False
    """A user's own signals, of which the whole run counts, and not just the steady state."""

    @classmethod
    def of(
        cls,
        description: str,
        trials: Sequence[Trial],
        sample: Format,
        responses: Reals | None = None,
        *,
        recorded: bool = False,
    ) -> "Stimuli":
        x, d = map(np.array, zip(*(trial.codes(sample) for trial in trials), strict=True))
        return cls(description, x, d, responses, recorded)

    @property
    def samples(self) -> int:
        return self.d.shape[1]


def pam(gain: float = 1, levels: Sequence[float] = stimuli.PAM5) -> Source:
    return lambda rng, shape: gain * stimuli.pam(rng, shape, levels)


def gaussian(rms: float) -> Source:
    return lambda rng, shape: rms * rng.normal(size=shape)


def speech_like(rms: float) -> Source:
    """A sharp resonance that swells and fades: what makes speech hard for a normalised step."""

    def source(rng: np.random.Generator, shape: tuple[int, int]) -> Reals:
        # It is slow to load, and most commands make no speech.
        from scipy.signal import lfilter

        x = lfilter([1], [1, -1.8, 0.9], rng.normal(size=shape), axis=0)
        x *= np.sin(np.pi * (np.arange(len(x)) / 1600 + rng.random()))[:, None] ** 2
        return x * min(rms / x.std(), 1 / np.abs(x).max())

    return source


def talker(rng: np.random.Generator, other: Values) -> Values:
    """As long and as loud as the `other` signal, and complex if that is."""
    parts = 1 + np.iscomplexobj(other)
    speech = speech_like(float(other.std()) / parts**0.5)(rng, (len(other), parts))
    return joined_columns(speech, parts)[:, 0]


def clipped(source: Source) -> Source:
    return lambda rng, shape: source(rng, shape).clip(-1, 1)


def rounded(source: Source, sample: Format) -> Source:
    return lambda rng, shape: stimuli.to_codes(source(rng, shape), sample) * np.float64(sample.lsb)


def through_channel(
    rng: np.random.Generator,
    source: Source,
    shape: tuple[int, int] | tuple[int, Lines],
    response: Values | Callable[[], Values],
    snr_db: float = SNR_DB,
    *,
    x_delay: int = 0,
    d_delay: int = 0,
) -> Trial:
    """x from `source`, and as d its echo with noise. A `response` to draw is drawn after x.

    `shape` is the samples, and the delay lines or just how many real ones there are.

    For a core that delays x or d, the echo is shifted so that its taps see `response` itself.
    """
    samples, lines = shape
    lines = lines if isinstance(lines, Lines) else Lines(lines, 1, 0)
    spacing = lines.samples_per_symbol
    parts = [source(rng, ((samples + d_delay) * spacing, lines.inputs)) for _ in range(lines.parts)]
    x = parts[0] if lines.parts == 1 else parts[0] + 1j * parts[1]
    path = response() if callable(response) else response
    d = channels.received(rng, np.pad(x, ((x_delay * spacing, 0), (0, 0)))[: len(x)], path, snr_db)
    return Trial(x[: samples * spacing].reshape(samples, -1), d[spacing - 1 :: spacing][d_delay:])


def echo_of(x: Values, response: Values, lines: Lines) -> Values:
    """A trial's x through `response`, at the last sample of each symbol."""
    spacing = lines.samples_per_symbol
    return channels.through(x.reshape(-1, lines.inputs), response)[spacing - 1 :: spacing]


def power_generators(count: int) -> list[np.random.Generator]:
    """One for each stimulus on which power is measured."""
    return [np.random.default_rng([2002, stimulus]) for stimulus in range(count)]
