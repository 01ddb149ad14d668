"""How well an equaliser did: its error against the symbols, its decisions and its lock."""

import math
from collections.abc import Iterator

import numpy as np

from ...design import Design
from ...design.structure import Sliced
from ...signals.iq import joined, joined_columns
from ...signals.metrics import finite, ratio_db
from ..results import Advice, Eye, Link, decibels
from .bins import Bins
from .decisions import Decisions
from .playback import Block, Playback
from .scores import Scores

_MOST_POINTS = 8000


def slicer_of(design: Design) -> Sliced:
    assert isinstance(design.structure.error, Sliced)
    return design.structure.error


def symbol_power(design: Design) -> float:
    """The constellation's mean, over both axes if it has two."""
    return design.structure.parts * float(np.mean(np.square(slicer_of(design).symbols)))


class LinkScores(Scores):
    figure = "MSE"

    def __init__(self, design: Design, playback: Playback, frozen_from: int | None = None) -> None:
        super().__init__(design, playback, frozen_from)
        self.decisions = Decisions(slicer_of(design), playback)
        self._points: list[tuple[np.ndarray, ...]] = []

    def _add(self, block: Block) -> None:
        super()._add(block)
        self.decisions.add(block)
        lsb, parts = self.design.formats.sample.lsb, self.design.structure.parts
        stride = math.ceil(self.playback.samples / _MOST_POINTS / parts) | 1
        rows = np.arange(-block.start % stride, len(block.d), stride)
        x, y = joined_columns(block.x[rows], parts)[:, 0], joined(block.outputs.y[rows])
        self._points.append((block.start + rows, x * lsb, y * lsb))

    @property
    def eye(self) -> Eye:
        samples, x, y = map(np.concatenate, zip(*self._points, strict=True))
        levels = slicer_of(self.design).symbols
        return Eye(samples, x, y, levels, not self.lost_lock, self._moments())

    def _moments(self) -> dict[str, int]:
        return {"training ends": self.playback.train + slicer_of(self.design).delay}

    @property
    def lost_lock(self) -> str | None:
        """Why the decisions of the last quarter cannot be trusted; None if they can."""
        return self.decisions.lost_lock

    @property
    def locked_at(self) -> int | None:
        opened = self.decisions.opened_at
        return None if self.lost_lock or opened == self.playback.samples else opened

    def faults(self) -> Iterator[Advice]:
        yield from super().faults()
        if reason := self.lost_lock:
            message = f"the decisions have {self._lock_state}, so a small e means nothing: {reason}"
            yield Advice("lock", message, {})

    @property
    def _lock_state(self) -> str:
        return "lost lock"

    @property
    def residual(self) -> Bins:
        return self.miss

    @property
    def link(self) -> Link:
        return Link(
            train=max(self.playback.train, 0),
            mse_db=finite(self.mse_db),
            symbol_error_rate=self.decisions.error_rate,
            symbol_errors=int(self.decisions.wrong.tail),
            symbols_scored=int(self.decisions.scored.tail),
            locked=not self.lost_lock,
            evm_db=finite(self.mse_db - ratio_db(symbol_power(self.design), 1)),
            locked_at=self.locked_at,
        )

    def lines(self) -> tuple[tuple[str, str], ...]:
        link = self.link
        errors = f"not scored, since {self._why_not_scored}"
        if (rate := link.symbol_error_rate) is not None:
            errors = f"{rate:.2g} ({link.symbol_errors:,} in {link.symbols_scored:,})"
        against = "the symbols" if link.symbols_scored else "its own decisions"
        share = "" if link.evm_db is None else f" ({10 ** (link.evm_db / 20):.1%})"
        return (
            ("training", f"{link.train:,} symbols" if link.train else "none"),
            ("lock", "none" if link.locked_at is None else f"from symbol {link.locked_at:,} on"),
            ("MSE", f"{decibels(link.mse_db)} over the last quarter, against {against}"),
            ("EVM", decibels(link.evm_db) + share),
            ("symbol error rate", errors),
        )

    @property
    def _why_not_scored(self) -> str:
        return "d ends before the last quarter"


class ReceiverScores(LinkScores):
    def is_worse_than(self, other: Scores) -> bool:
        """Lock comes first. Frozen weights say little where the feedback or the carrier acts."""
        failed, other_failed = any(self.faults()), any(other.faults())
        return failed if failed != other_failed else self.mse_db > other.mse_db
