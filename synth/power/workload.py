"""The signals on which a core is measured."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...design import Design
from ...signals import channels
from ...signals.stimuli import PAM5, Reals, noise_below, pam, to_codes

CHANNELS = ("sparse", "dispersive")

SNR_DB = 40
_PAM5_SPACING = PAM5[1] - PAM5[0]
_LINK = (0.1, 1.0, 0.4, 0.15)
_LINK_SNR_DB = 30


@dataclass(frozen=True, eq=False)
class Workload:
    """Sample codes: `x` has shape (stimuli, samples, inputs), and `d` shape (stimuli, samples)."""

    description: str
    x: NDArray[np.integer]
    d: NDArray[np.integer]
    responses: Reals | None = None
    """Each stimulus's channel, where the weights should come to equal it."""
    recorded: bool = False
    """A user's own signals, of which the whole run counts, and not just the steady state."""

    @property
    def samples(self) -> int:
        return self.d.shape[1]


def built_in_workload(
    design: Design,
    samples: int,
    stimuli: int,
    channel: str | None = None,
    pam_spacing: float | None = None,
) -> Workload:
    """The paper's PAM-5 through unknown channels; for an equaliser a link, and for a normalised
    core noise, unless `channel` or `pam_spacing` asks for the paper's."""
    rngs = [np.random.default_rng([2002, stimulus]) for stimulus in range(stimuli)]
    sample = design.formats.sample
    if design.slicer_levels and not (channel or pam_spacing):
        x, d = zip(*(_link(design, rng, samples) for rng in rngs), strict=True)
        text = f"the slicer's symbols over a link at {_LINK_SNR_DB} dB SNR"
        return Workload(text, to_codes(x, sample), to_codes(d, sample))

    # The core's own delays are undone, so that the channel falls within its taps.
    early, late = design.bulk_delay, design.reference_delay
    shape = samples + late, design.inputs
    responses = _responses(rngs, design.total_taps, channel)
    if design.normalise and not pam_spacing:
        inputs = [rng.normal(0, design.input_rms, shape) for rng in rngs]
        text = f"white noise of RMS {design.input_rms:g}"
    else:
        # Halving keeps the levels' bit patterns, which decide the activity.
        octaves = min(round(math.log2(design.input_rms / np.std(PAM5))), 0)
        spacing = pam_spacing or max(_PAM5_SPACING * 2**octaves, sample.lsb)
        inputs = [pam(rng, shape, [spacing * n for n in range(-2, 3)]) for rng in rngs]
        text = f"PAM-5 at 0, ±{spacing:g}, ±{2 * spacing:g}"
    codes = to_codes(inputs, sample)
    delayed = np.pad(codes * sample.lsb, ((0, 0), (early, 0), (0, 0)))[:, : samples + late]
    echoes = [
        channels.received(rng, line, response, SNR_DB)[late:]
        for rng, line, response in zip(rngs, delayed, responses, strict=True)
    ]
    text += f" through a {channel or 'sparse'} channel at {SNR_DB} dB SNR"
    return Workload(text, codes[:, :samples], to_codes(echoes, sample), responses)


def _responses(rngs: list[np.random.Generator], taps: int, channel: str | None) -> Reals:
    if channel == "dispersive":
        return np.array([channels.dispersive(rng, taps) for rng in rngs])
    drawn = np.array([channels.sparse(rng, taps) for rng in rngs])
    # The large taps keep the same places, so that the mean energy by tap shows them.
    responses = np.zeros_like(drawn)
    responses[:, drawn[0] != 0] = drawn[drawn != 0].reshape(len(rngs), -1)
    return responses


def _link(design: Design, rng: np.random.Generator, samples: int) -> tuple[Reals, Reals]:
    symbols = pam(rng, samples, design.slicer_levels)
    clean = np.convolve(symbols, _LINK)[:samples]
    clean *= design.input_rms / (
        np.linalg.norm(_LINK) * np.sqrt(np.mean(np.square(design.slicer_levels)))
    )
    heard = [clean + noise_below(rng, clean, _LINK_SNR_DB) for _ in range(design.inputs)]
    return np.column_stack(heard), symbols
