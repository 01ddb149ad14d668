"""A receiver that starts with no reference. Any d is only there to score it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..golden.results import Outputs
from ..signals import iq, links
from ..signals.ambiguity import resolve
from ..signals.coding import Coding
from ..signals.iq import Values
from .receive import Receive
from .run.blind_scores import BlindScores
from .run.link_scores import slicer_of
from .run.playback import NO_TRAINING, Playback


class Blind(Receive):
    scores = BlindScores
    needs_d = False

    def playback(
        self, xs: Sequence[str | Path], d: str | Path | None, coding: Coding, train: int | None
    ) -> Playback:
        if train and not d:
            raise InputError("--train needs the symbols, as --d")
        playback = super().playback(xs, d, coding, train)
        return playback if train else replace(playback, train=NO_TRAINING)

    def scored(self, outputs: Outputs, wanted: Values) -> tuple[Values, Values]:
        """Until it locks, it has nothing to say."""
        y = iq.joined(outputs.y) * outputs.locked
        wanted = iq.with_peak(wanted, max(slicer_of(self.design).levels))
        found = resolve(y[len(y) // 2 :], wanted, len(y) // 2)
        if not found:
            return y, wanted
        aligned = found.applied(wanted, len(y))
        return np.where(found.applied(np.ones(len(y)), len(y)), y, 0), aligned

    @property
    def _decision_delay(self) -> int:
        """It takes what comes, so the pulse need not be cut short."""
        return links.PULSE_LEAD + self.lines.taps // (2 * self.lines.samples_per_symbol)

    def spare_first_taps(self, keep: Collection[str]) -> int:
        """Its first weight stays in the middle, so neither end is special."""
        return 0
