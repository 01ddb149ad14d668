"""What a design is tried on: made-up signals through a channel, or excerpts of a recording."""

import sys
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..design import Design
from ..jobs import job_of
from ..jobs.made_up import Trial, TrialMaker
from ..signals.iq import Values, split
from ..signals.level import active_samples
from ..signals.stimuli import Reals

Stresses = dict[str, list[Trial]]


class Use(IntEnum):
    """Each use has trials of its own. Those of the final test share no sample with the others."""

    SEARCH = 0
    SELECT = 1
    TEST = 2


@dataclass(frozen=True, eq=False)
class Channel:
    """The job's made-up signals over `response`, of shape (inputs, length), with noise."""

    response: Values
    snr_db: float
    seed: int = 0

    def longest(self, use: Use) -> int:
        return sys.maxsize

    def level(self, design: Design) -> float:
        """The RMS of x."""
        return job_of(design).x_rms(self.response)

    def trials(self, design: Design, use: Use, count: int, samples: int) -> list[Trial]:
        return self._made(job_of(design).trial, use, count, samples)

    def stresses(self, design: Design, use: Use, count: int, samples: int) -> Stresses:
        """Trials on the further signals that the job wants a design to stand."""
        makers = job_of(design).stresses()
        return {name: self._made(make, use, count, samples) for name, make in makers.items()}

    def optimum(self, design: Design) -> tuple[Reals, float] | None:
        """The weights that the taps should reach, and the energy of what lies outside them."""
        return job_of(design).true_weights(self.response)

    def _made(self, make: TrialMaker, use: Use, count: int, samples: int) -> list[Trial]:
        rngs = (np.random.default_rng([self.seed, use, run]) for run in range(count))
        return [make(rng, self.response, self.snr_db, samples) for rng in rngs]


@dataclass(frozen=True, eq=False)
class Recorded:
    """A user's x and d, shaped as in a `Trial`, with the true `response` where it is known.

    The first half of the time in which x is active is for tuning, and the second for testing.
    """

    x: Values
    d: Values
    response: Values | None = None
    seed: int = 0
    clean: Values | None = None
    """What y should be, where d also holds a signal that it should not follow."""
    rate: int | None = None

    def excerpt(self, rows: slice, lead: int = 0) -> Trial:
        clean = None if self.clean is None else self.clean[rows]
        return Trial(self.x[rows], self.d[rows], lead, clean, recorded=True)

    def longest(self, use: Use) -> int:
        """Excerpts leave some room, so that they can start at different places."""
        start, end = self._half(use)
        return (end - start) * 3 // 4

    def level(self, design: Design) -> float:
        return float(np.sqrt(np.mean(split(self.x) ** 2)))

    def trials(self, design: Design, use: Use, count: int, samples: int) -> list[Trial]:
        first, end = self._half(use)
        starts = self._active[(self._active >= first) & (self._active <= end - samples)]
        shift = np.random.default_rng([self.seed, use]).random()
        chosen = starts[((np.arange(count) + shift) * len(starts) / count).astype(int)]
        structure = design.structure
        memory = max(structure.lines.delay + structure.lines.taps, structure.error.delay)
        trials = []
        for start in np.unique(chosen).tolist():
            lead = min(start, memory)
            trials.append(self.excerpt(slice(start - lead, start + samples), lead))
        return trials

    def stresses(self, design: Design, use: Use, count: int, samples: int) -> Stresses:
        return {}

    def optimum(self, design: Design) -> tuple[Reals, float] | None:
        return None if self.response is None else job_of(design).true_weights(self.response)

    def _half(self, use: Use) -> tuple[int, int]:
        middle = int(self._active[len(self._active) // 2])
        first, last = self._active[[0, -1]].tolist()
        return (middle, last + 1) if use == Use.TEST else (first, middle)

    @cached_property
    def _active(self) -> np.ndarray:
        return active_samples(self.x)


Workload = Channel | Recorded
