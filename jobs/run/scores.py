"""How well a design did on a recording."""

from collections.abc import Iterator
from typing import ClassVar, Self

import numpy as np

from ...design import Design
from ...golden.compiled import CompiledModel
from ...signals.iq import Values, joined_columns
from ...signals.metrics import finite, ratio_db
from ..results import Advice, Eye, Link, decibels
from .bins import Bins, Power
from .playback import Block, Playback, filtered

_FRAME = 64
# Reversing the path in mid-run gives an error of four times the power of d, with no instability.
_BURST = 5
_SAME_DB = 0.1


class Scores:
    """Fills up as `blocks()` is consumed. Powers are in squared sample codes.

    Frozen weights are tried from sample `frozen_from` on: by default, on the last quarter.
    """

    figure: ClassVar[str] = "ERLE"

    def __init__(self, design: Design, playback: Playback, frozen_from: int | None = None) -> None:
        self.design, self.playback = design, playback
        self.model = CompiledModel(design)
        self.reference, self.error, self.frozen_error = (Power(playback.samples) for _ in range(3))
        self.miss, self.protecting = Bins(playback.samples), Bins(playback.samples)
        self._frozen_from = self.miss.tail_start if frozen_from is None else frozen_from
        self._given_weights = design.structure.given_weights or ()
        self._loudest_reference = self._loudest_input = 0.0
        self._worst_error, self._worst_sample = 0.0, 0

    def blocks(self) -> Iterator[Block]:
        for block in self.played(self.model, self._frozen_from):
            self._add(block)
            yield block

    def played(self, model: CompiledModel, frozen_from: int | None = None) -> Iterator[Block]:
        """The blocks as they are scored."""
        return filtered(model, self.playback, frozen_from)

    def finished(self) -> Self:
        for _ in self.blocks():
            pass
        return self

    def _add(self, block: Block) -> None:
        self.reference.add(block.start, block.wanted)
        self.error.add(block.start, block.outputs.e)
        if block.start + len(block.d) > self.miss.tail_start:
            self.frozen_error.add(block.start, block.wanted - block.frozen_y)
        self.miss.add_squares(block.start, block.wanted - block.outputs.y)
        if self.design.structure.step.protects:
            self.protecting.add(block.start, block.outputs.protecting)
        self._watch_bursts(block)

    @property
    def weights(self) -> Values:
        """Those of the moment, of shape (inputs, taps)."""
        lines = self.design.structure.lines
        return self._all_weights[: lines.total_taps].reshape(lines.inputs, -1)

    @property
    def feedback_weights(self) -> Values:
        return self._all_weights[self.design.structure.lines.total_taps :]

    @property
    def _all_weights(self) -> Values:
        values = self.model.weights * np.float64(self.design.formats.weight.lsb)
        return joined_columns(values, self.design.structure.parts)

    def is_worse_than(self, other: "Scores") -> bool:
        failed = any(self.faults()) and not any(other.faults())
        return failed or self.frozen_erle_db < other.frozen_erle_db - _SAME_DB

    @property
    def residual(self) -> Bins:
        """The error that is plotted, and compared with other filters'."""
        return self.error.about_mean

    @property
    def link(self) -> Link | None:
        return None

    @property
    def eye(self) -> Eye | None:
        return None

    def lines(self) -> tuple[tuple[str, str], ...]:
        """The scores in words, each after its label."""
        running, frozen = (decibels(finite(db)) for db in (self.erle_db, self.frozen_erle_db))
        return (("ERLE", f"{running} over the last quarter, and {frozen} with frozen weights"),)

    def faults(self) -> Iterator[Advice]:
        if self._ended_diverged:
            yield Advice("divergence", "the filter diverged: its error ends louder than d", {})
        elif self.diverged:
            when = f"near sample {self._worst_sample:,}"
            yield Advice(
                "divergence", f"the filter diverged for a time: its error bursts {when}", {}
            )

    @property
    def erle_db(self) -> float:
        return self.against_reference(self.error.about_mean.tail)

    @property
    def frozen_erle_db(self) -> float:
        return self.against_reference(self.frozen_error.about_mean.tail)

    def against_reference(self, energy: float) -> float:
        # An error of zero counts as one LSB in one sample, so that scripts get a number.
        return ratio_db(self.reference.about_mean.tail, max(energy, 1))

    @property
    def mse_db(self) -> float:
        full_scale = self.miss.quarter / self.design.formats.sample.lsb**2
        return ratio_db(max(self.miss.tail, 1), full_scale)

    @property
    def diverged(self) -> bool:
        """The core saturates and never overflows, so the sign is an error louder than d."""
        return self._ended_diverged or self._worst_error > _BURST * self._error_at_rest

    @property
    def _ended_diverged(self) -> bool:
        errors, reference = self.error.squares, self.reference.squares
        if self._given_weights and errors.tail < 0.9 * errors.head:
            return False
        # Beside a d near full scale, a saturated error cannot be much louder.
        railing = self.model.saturations.e > self.playback.samples / 50
        return errors.tail_mean > (1 if railing else 2) * max(
            reference.tail_mean, reference.mean, 1
        )

    @property
    def _error_at_rest(self) -> float:
        """The most that a frame's error would be if the weights never moved."""
        from_weights = sum(abs(w) for w in self._given_weights) ** 2
        return max(self._loudest_reference, from_weights * self._loudest_input, _FRAME)

    def _watch_bursts(self, block: Block) -> None:
        edges = np.arange(0, len(block.d), _FRAME)

        def energies(codes: np.ndarray) -> np.ndarray:
            sums = np.add.reduceat(np.square(codes, dtype=np.float64), edges)
            return sums.reshape(len(edges), -1).max(1)

        errors = energies(block.outputs.e)
        if errors.max() > self._worst_error:
            self._worst_error = float(errors.max())
            self._worst_sample = block.start + int(edges[errors.argmax()])
        self._loudest_reference = max(self._loudest_reference, float(energies(block.wanted).max()))
        if self._given_weights:
            self._loudest_input = max(self._loudest_input, float(energies(block.x).max()))
