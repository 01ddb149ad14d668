"""How well a blind core did. Any d is first given the delay, turn and scale that y came to have."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from ...design import Design
from ...golden.compiled import CompiledModel
from ...signals import iq
from ...signals.ambiguity import Ambiguity, resolve
from ...signals.files import Codes
from ..results import Advice, Link
from .link_scores import ReceiverScores, slicer_of
from .playback import Block, Playback, filtered

_MATCHED_SYMBOLS, _MOST_DELAY = 1 << 14, 1 << 17
_TURNS = ("", "a quarter turn anticlockwise", "half a turn", "a quarter turn clockwise")


class BlindScores(ReceiverScores):
    def __init__(self, design: Design, playback: Playback, frozen_from: int | None = None) -> None:
        super().__init__(design, playback, frozen_from)
        self._last_unlocked, self._ever_locked = -1, False

    @cached_property
    def ambiguity(self) -> Ambiguity | None:
        """As it is where d ends. That takes a run of its own."""
        recording = self.playback.recording
        if not recording.has_d:
            return None
        end = min(self.playback.samples, recording.d_samples)
        start = max(end - _MATCHED_SYMBOLS, end // 2)
        blocks = filtered(CompiledModel(self.design), replace(self.playback, samples=end))
        y = np.concatenate(
            [block.outputs.y[max(start - block.start, 0) :].copy() for block in blocks]
        )
        first = max(start - _MOST_DELAY, 0)
        symbols = np.concatenate([*recording.symbols(first, end + _MOST_DELAY - first)])
        return resolve(iq.joined(y * 1.0), self._values(symbols), start - first)

    def played(self, model: CompiledModel, frozen_from: int | None = None) -> Iterator[Block]:
        found, recording = self.ambiguity, self.playback.recording
        symbols = recording.symbols(max(-found.delay, 0)) if found else iter(())
        waiting, scale = np.zeros((0, recording.parts), np.int32), 0.0
        for block in super().played(model, frozen_from):
            wanted, known = block.outputs.decision.copy(), np.zeros(len(block.d), bool)
            first = max(found.delay - block.start, 0) if found else len(known)
            if found and first < len(known):
                waiting = np.concatenate([waiting, next(symbols, waiting[:0])])
                scale = scale or max(slicer_of(self.design).levels) / np.abs(waiting).max(initial=1)
                due, waiting = np.split(waiting, [len(known) - first])
                rows = slice(first, first + len(due))
                wanted[rows] = np.rint(iq.split(found.turned(self._values(due))) * scale)
                known[rows] = True
            yield replace(block, wanted=wanted, known=known)

    def _values(self, symbols: Codes) -> iq.Values:
        return iq.joined_columns(symbols * 1.0, self.design.structure.parts)[:, 0]

    def _add(self, block: Block) -> None:
        super()._add(block)
        unlocked = np.flatnonzero(block.outputs.locked == 0)
        self._ever_locked |= len(unlocked) < len(block.d)
        if len(unlocked):
            self._last_unlocked = block.start + int(unlocked[-1])

    @property
    def locked_at(self) -> int | None:
        """By the core's own detector, unless the symbols show that to be wrong."""
        at = self._last_unlocked + 1
        is_false = at <= self.miss.tail_start and self.decisions.mostly_wrong
        return None if is_false or at == self.playback.samples else at

    @property
    def lost_lock(self) -> str | None:
        if not self._ever_locked:
            return "the eye never opened"
        if self._last_unlocked >= self.miss.tail_start:
            return f"the eye was closed as late as symbol {self._last_unlocked:,}"
        return self.decisions.mostly_wrong

    @property
    def _lock_state(self) -> str:
        return "no steady lock"

    def faults(self) -> Iterator[Advice]:
        yield from super().faults()
        if self.playback.recording.has_d and not self.ambiguity and not self.lost_lock:
            message = "the core locks, but its decisions are not the symbols of d at any delay"
            yield Advice("symbols", message, {})

    def _moments(self) -> dict[str, int]:
        moments = super()._moments() if self.playback.train > 0 else {}
        return moments if self.locked_at is None else moments | {"lock": self.locked_at}

    @property
    def link(self) -> Link:
        return replace(super().link, ambiguity=asdict(self.ambiguity) if self.ambiguity else None)

    def lines(self) -> tuple[tuple[str, str], ...]:
        if not (found := self.ambiguity):
            return super().lines()
        words = [f"{abs(found.delay):,} symbols {'late' if found.delay >= 0 else 'early'}"]
        words += ["conjugated, as when I and Q are swapped"] * found.conjugated
        if found.quarter_turns:
            is_real = self.design.structure.parts == 1
            words.append("negated" if is_real else f"turned by {_TURNS[found.quarter_turns]}")
        return (*super().lines(), ("y is d", "; ".join(words)))

    @property
    def _why_not_scored(self) -> str:
        if not self.playback.recording.has_d:
            return "there is no d"
        return super()._why_not_scored if self.ambiguity else "y shows no trace of d"
