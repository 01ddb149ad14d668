"""What the signals are like, and the design keys that fit them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from ...design import Design
from ...signals.alignment import Arrivals
from ...signals.files import Codes
from ...signals.level import LevelMeter
from ..results import Delay, Eye, Level
from ..step_rules import step_behaviour
from .playback import Block
from .scores import Scores

MAX_DELAY = 65536

Excerpt = list[tuple[Codes, Codes]]
"""The x and d of blocks in a row."""


class Statistics(ABC):
    """Takes a run's blocks, and keeps two of them to find the delay in."""

    def __init__(self, scores: Scores) -> None:
        self.scores, self.design, self.playback = scores, scores.design, scores.playback
        # A delayed update cannot tell apart frequencies that stay in step for the whole loop.
        taps, delay = self.design.structure.lines.taps, self.design.timing.update_delay
        self._meter = LevelMeter(taps, tone_samples=min(taps, 2 * delay + 1) if delay else 0)
        self._previous: Excerpt = []
        self._excerpt: Excerpt = []
        self.d_is_silent = True

    def add(self, block: Block) -> None:
        self._meter.add(block.x * self.design.formats.sample.lsb)
        self.d_is_silent = self.d_is_silent and not block.d.any()
        pair = [*self._previous, (block.x, block.d)]
        self._previous = pair[-1:]
        self._consider(pair)

    @property
    def level(self) -> Level:
        meter = self._meter
        return Level(meter.mean, meter.loud, self.fitting_rms(self.design) if meter.mean else None)

    def fitting_rms(self, design: Design) -> float:
        return step_behaviour(design).fitting_rms(self._meter)

    @cached_property
    def arrivals(self) -> Arrivals | None:
        return self._find_arrivals()

    @cached_property
    def delay(self) -> Delay | None:
        if not (arrivals := self.arrivals):
            return None
        return Delay(arrivals.peak, *arrivals.span, **delay_keys(self._best_start(arrivals)))

    @property
    def eye(self) -> Eye | None:
        return None

    @abstractmethod
    def describe(self, delay: Delay) -> str: ...

    @abstractmethod
    def _consider(self, pair: Excerpt) -> None:
        """Make the latest two blocks the excerpt, if they show the delay better."""

    @abstractmethod
    def _find_arrivals(self) -> Arrivals | None: ...

    @abstractmethod
    def _best_start(self, arrivals: Arrivals) -> int:
        """The `window_start` that suits them."""


def window_start(design: Design) -> int:
    """The lag of d behind x that the first tap sees."""
    return design.structure.lines.delay - design.structure.error.delay


def delay_keys(start: int) -> dict[str, Any]:
    return {
        "bulk_delay": min(max(start, 0), MAX_DELAY),
        "reference_delay": min(max(-start, 0), MAX_DELAY),
    }
