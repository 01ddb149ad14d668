"""An equaliser's decisions: how many were wrong, and whether they still follow the symbols."""

import numpy as np

from ...design.structure import Sliced
from .bins import Bins
from .playback import Block, Playback

_FRAME = 512
UNLOCKED_ERROR_RATE = 0.1
# In level spacings. An output that falls anywhere between the levels has an RMS error of 0.29.
_CLOSED_EYE = 0.23
# The share of decisions that would have to change for their histogram to be that of the symbols.
_COLLAPSED = 0.3


class Decisions:
    def __init__(self, slicer: Sliced, playback: Playback) -> None:
        self._levels = np.array(slicer.levels)
        self._closed = playback.recording.parts * (_CLOSED_EYE * np.diff(self._levels).min()) ** 2
        self._first_decision = playback.train + slicer.delay
        self.wrong, self.scored, self._scatter = (Bins(playback.samples, _FRAME) for _ in range(3))
        self._sent, self._decided = np.zeros((2, len(self._levels)))

    def add(self, block: Block) -> None:
        sent, decided = map(self._nearest, (block.wanted, block.outputs.decision))
        wrong = (sent != decided).reshape(len(sent), -1).any(1)
        self.wrong.add(block.start, wrong & block.known)
        self.scored.add(block.start, block.known)
        self._scatter.add_squares(block.start, block.outputs.y - block.outputs.decision)
        late = decided[max(self.scored.tail_start - block.start, 0) :]
        self._sent += np.bincount(sent[block.known].ravel(), minlength=len(self._levels))
        self._decided += np.bincount(late.ravel(), minlength=len(self._levels))

    @property
    def error_rate(self) -> float | None:
        return self.wrong.tail / self.scored.tail if self.scored.tail else None

    @property
    def mostly_wrong(self) -> str | None:
        if (self.error_rate or 0) > UNLOCKED_ERROR_RATE:
            return f"{self.error_rate:.0%} of those in the last quarter are wrong"
        return None

    @property
    def opened_at(self) -> int:
        """The end of the last frame in which the eye was closed."""
        ends = self._scatter.starts + self._scatter.counts
        return int(ends[self._slips].max(initial=0))

    @property
    def _slips(self) -> np.ndarray:
        return (self._scatter.means > self._closed) | (self.wrong.means > UNLOCKED_ERROR_RATE)

    @property
    def lost_lock(self) -> str | None:
        """Why the decisions of the last quarter cannot be trusted; None if they can."""
        if self.mostly_wrong or self.scored.tail == self.scored.quarter:
            return self.mostly_wrong
        if self._scatter.tail_mean > self._closed:
            return "y falls between the levels as often as on them"
        if self._sent.sum() >= 100 and self._decided.sum() >= 100:
            shift = self._sent / self._sent.sum() - self._decided / self._decided.sum()
            if np.abs(shift).sum() / 2 > _COLLAPSED:
                return "they use the levels quite unlike the symbols of d"
        bins = self._scatter
        judged = bins.starts >= self._first_decision
        unchecked = bins.starts >= bins.starts[self.scored.sums > 0].max(initial=0)
        if (slipped := bins.starts[judged & unchecked & self._slips]).size:
            return (
                f"the eye closed near sample {slipped[0]:,}, and may have opened again on "
                "another delay or sign"
            )
        return None

    def _nearest(self, codes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._levels[:-1] + self._levels[1:], 2 * codes, side="right")
