"""Equalisers that are more than a real filter on one sample a symbol: radios and serial links."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..signals import iq, links, stimuli
from ..signals.iq import Values
from .delays import window_start
from .equalise import Equalise
from .made_up import Stimuli, Trial
from .run.link_scores import ReceiverScores, slicer_of

MOST_OFFSET = 1e-3
"""Of a made-up carrier, in cycles a symbol."""
_RADIO_PATHS = {0: 1, 1.3: 0.25 + 0.3j, 2.6: -0.2 + 0.15j}
_WIRED_PATHS = {0: 1, 0.9: 0.45, 1.9: 0.2, 3: 0.08}
_FEWEST_PRECURSORS = 2


class Receive(Equalise):
    """A response is what one symbol becomes."""

    scores = ReceiverScores

    def trial(
        self, rng: np.random.Generator, response: Values, snr_db: float, samples: int
    ) -> Trial:
        """A core that tracks a carrier gets one that is off, by a different amount each time."""
        spacing = self.lines.samples_per_symbol
        source = stimuli.qam if self.lines.parts == 2 else stimuli.pam
        symbols = source(rng, samples, slicer_of(self.design).symbols)
        x = np.column_stack([links.modulated(symbols, path, spacing) for path in response])
        if self.structure.carrier:
            offset = rng.uniform(-MOST_OFFSET, MOST_OFFSET) / spacing
            x *= links.carrier(len(x), offset, rng.random())[:, None]
        x += np.column_stack([stimuli.noise_below(rng, column, snr_db) for column in x.T])
        return Trial(iq.clipped(x).reshape(samples, -1), symbols)

    def built_in_response(self, longest: int, seed: int) -> Values:
        """A pulse with a few echoes, which comes when the taps are ready for it."""
        spacing = self.lines.samples_per_symbol
        paths = _RADIO_PATHS if self.lines.parts == 2 else _WIRED_PATHS
        pulse = links.radio(paths, spacing)
        allowed = self._decision_delay
        lead = max(allowed - self.lines.taps // (2 * spacing), min(allowed, _FEWEST_PRECURSORS))
        late = (lead - links.PULSE_LEAD) * spacing
        return self._at_input_level(np.pad(pulse, (max(late, 0), 0))[max(-late, 0) :])

    @property
    def _decision_delay(self) -> int:
        return max(-window_start(self.design), 0)

    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        if channel or pam_spacing:
            raise InputError(
                "a receiver runs on its own symbols: drop --pam-spacing, and give --channel a file"
            )
        return super().power_stimuli(samples, count)

    def _power_link(self) -> Values:
        return self.built_in_response(self.lines.taps, 0)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        spacing = self.lines.samples_per_symbol
        room = min(self.lines.taps - spacing, self.structure.error.delay * spacing)
        return 0 if "reference_delay" in keep else room

    def without_first_taps(self, count: int) -> dict[str, Any]:
        return super().without_first_taps(count // self.lines.samples_per_symbol)
