"""How well a design did on a recording."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np

from ...design import Design
from ...golden.compiled import CompiledModel
from ...signals.metrics import finite, ratio_db
from ..results import Link, decibels
from .bins import Bins
from .playback import Block, Playback, filtered

_FRAME = 64
# Reversing the path in mid-run gives an error of four times the power of d, with no instability.
_BURST = 5


class Scores:
    """Fills up as `blocks()` is consumed. Powers are in squared sample codes."""

    figure: ClassVar[str] = "ERLE"

    def __init__(self, design: Design, playback: Playback) -> None:
        self.design, self.playback = design, playback
        self.model = CompiledModel(design)
        self.reference, self.error, self.miss, self.protecting = (
            Bins(playback.samples) for _ in range(4)
        )
        self._given_weights = design.structure.given_weights or ()
        self._loudest_reference = self._loudest_input = 0.0
        self._worst_error, self.worst_sample = 0.0, 0

    def blocks(self) -> Iterator[Block]:
        for block in filtered(self.model, self.playback):
            self._add(block)
            yield block

    def of_other(self, design: Design, playback: Playback) -> Self:
        """The finished scores of another design, taken in the same way."""
        scores = type(self)(design, playback)
        for _ in scores.blocks():
            pass
        return scores

    def _add(self, block: Block) -> None:
        self.reference.add_squares(block.start, block.wanted)
        self.error.add_squares(block.start, block.outputs.e)
        self.miss.add_squares(block.start, block.wanted - block.outputs.y)
        if self.design.structure.step.has_foreground:
            self.protecting.add(block.start, block.outputs.protecting)
        self._watch_bursts(block)

    @property
    def residual(self) -> Bins:
        """The error that is plotted, and compared with other filters'."""
        return self.error

    @property
    def link(self) -> Link | None:
        return None

    def lines(self) -> tuple[tuple[str, str], ...]:
        """The scores in words, each after its label."""
        return (("ERLE", f"{decibels(finite(self.erle_db))} over the last quarter"),)

    @property
    def erle_db(self) -> float:
        # An error of zero counts as one LSB in one sample, so that scripts get a number.
        return ratio_db(self.reference.tail, max(self.error.tail, 1))

    @property
    def mse_db(self) -> float:
        full_scale = self.miss.quarter / self.design.formats.sample.lsb**2
        return ratio_db(max(self.miss.tail, 1), full_scale)

    @property
    def merit_db(self) -> float:
        """For ranking designs on one playback: higher is better, and it is always finite."""
        return -ratio_db(self.miss.tail_mean + 0.01, 1)

    @property
    def diverged(self) -> bool:
        """The core saturates and never overflows, so the sign is an error louder than d."""
        return self.ended_diverged or self._worst_error > _BURST * self._error_at_rest

    @property
    def ended_diverged(self) -> bool:
        error = self.error.tail_mean
        if self._given_weights and error < 0.9 * self.error.head / self.error.quarter:
            return False
        reference = max(self.reference.tail_mean, self.reference.mean, 1)
        # Beside a d near full scale, a saturated error cannot be much louder.
        railing = self.model.saturations.e > self.playback.samples / 50
        return error > (1 if railing else 2) * reference

    @property
    def _error_at_rest(self) -> float:
        """The most that a frame's error would be if the weights never moved."""
        from_weights = sum(abs(w) for w in self._given_weights) ** 2
        return max(self._loudest_reference, from_weights * self._loudest_input, _FRAME)

    def _watch_bursts(self, block: Block) -> None:
        edges = np.arange(0, len(block.d), _FRAME)

        def energies(codes: np.ndarray) -> np.ndarray:
            return np.add.reduceat(np.square(codes, dtype=np.float64), edges)

        errors = energies(block.outputs.e)
        if errors.max() > self._worst_error:
            self._worst_error = float(errors.max())
            self.worst_sample = block.start + int(edges[errors.argmax()])
        self._loudest_reference = max(self._loudest_reference, float(energies(block.wanted).max()))
        if self._given_weights:
            self._loudest_input = max(self._loudest_input, float(energies(block.x).max()))
