"""Counts toggles over runs, and turns them into energy by stretch of time, block and tap.

Settled toggles are counted on every clock. Glitches cost a hundred times more to simulate, so
they are counted on a sample of each stretch's clocks, and scaled up by the settled toggles.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...design import Design
from ...signals.scenario import Samples
from ..cells.library import Reals
from ..netlist.blocks import Block
from ..netlist.costs import Costs
from ..netlist.glitches import GlitchSimulator
from ..netlist.netlist import Netlist
from ..netlist.simulator import count_settled
from ..netlist.words import Words
from .drive import Drive, word_edges

Counts = NDArray[np.int64]

_THREADS = min(os.cpu_count() or 1, 8)


class Sum(IntEnum):
    toggles = 0
    switching = 1
    internal = 2
    flop_toggles = 3


_TOGGLES, _SWITCHING, _INTERNAL, _ = map(int, Sum)


@dataclass(frozen=True)
class Schedule:
    """Runs that differ only in their stimulus, and are counted from stretch `first` on."""

    runs: Sequence[Samples]
    first: int = 0
    nets_from: int | None = None
    """The stretch from which each net's own counts are kept too."""


class Activity:
    """One schedule's sums. The leading axes are stimulus and stretch; then block and `Sum`."""

    def __init__(self, netlist: Netlist, schedule: Schedule, stretches: int) -> None:
        shape = len(schedule.runs), stretches
        self.settled, self.sampled_glitches = np.zeros((2, *shape, len(Block), len(Sum)))
        self.work, self.sampled_work = np.zeros((2, *shape))
        """Settled toggles plus clocks, by which glitches are scaled."""
        self.settled_by_tap, self.sampled_glitches_by_tap = np.zeros(
            (2, stretches, int(netlist.taps.max()) + 2)
        )
        """In pJ over all stimuli. The last column is for what the taps share."""
        nets = 0 if schedule.nets_from is None else netlist.nets
        self.net_toggles, self.net_highs, self.sampled_net_glitches = np.zeros((3, nets), np.int64)

    @property
    def glitch_scale(self) -> Reals:
        """For each stretch, from the clocks sampled to all; 0 where none were."""
        sampled = self.sampled_work.sum(axis=0)
        return np.divide(self.work.sum(axis=0), sampled, np.zeros(len(sampled)), where=sampled > 0)


class Counter:
    """`glitch_words` trace words of each stretch and schedule go through the glitch simulator."""

    def __init__(
        self,
        design: Design,
        netlist: Netlist,
        costs: Costs,
        glitches: GlitchSimulator,
        glitch_words: int,
    ) -> None:
        self._design, self._netlist, self._costs = design, netlist, costs
        self._glitches, self._glitch_words = glitches, glitch_words
        self._lock = threading.Lock()
        self.results_checked = 0

    def count(
        self, schedules: Mapping[str, Schedule], edges: Counts, advance: Callable[[float], None]
    ) -> dict[str, Activity]:
        """`edges` are the sample counts between stretches. `advance` hears of each stretch."""
        activities = {
            name: Activity(self._netlist, schedule, len(edges) - 1)
            for name, schedule in schedules.items()
        }
        lanes = [
            (activities[name], schedule, stimulus)
            for name, schedule in schedules.items()
            for stimulus in range(len(schedule.runs))
        ]
        drive = Drive(self._design, self._netlist, [s.runs[stimulus] for _, s, stimulus in lanes])
        with ThreadPoolExecutor(_THREADS) as pool:
            pending: deque[Future[None]] = deque()
            for stretch, samples in enumerate(np.diff(edges)):
                for job in self._jobs(drive, lanes, stretch, int(samples)):
                    pending.append(pool.submit(*job))
                    while len(pending) > 2 * len(lanes):
                        pending.popleft().result()
                advance(1)
            for job_left in pending:
                job_left.result()
        self.results_checked = drive.finish()
        return activities

    def _jobs(
        self, drive: Drive, lanes: list[tuple[Activity, Schedule, int]], stretch: int, samples: int
    ) -> Iterator[tuple]:
        stimuli = len(lanes[0][1].runs)
        words = len(word_edges(samples * self._design.timing.clocks_per_sample)) - 1
        chosen, done = _choose(stimuli, words, self._glitch_words, stretch), 0
        for traces, clocks in drive.advance(samples):
            for (activity, schedule, stimulus), trace in zip(lanes, traces, strict=True):
                if stretch >= schedule.first:
                    keep = schedule.nets_from is not None and stretch >= schedule.nets_from
                    place = activity, stimulus, stretch, keep
                    yield self._add_settled, *place, trace, clocks
                    for word in np.flatnonzero(chosen[stimulus, done : done + len(clocks)]):
                        yield self._add_glitches, *place, trace[word], int(clocks[word])
            done += len(clocks)

    def _add_settled(
        self,
        activity: Activity,
        stimulus: int,
        stretch: int,
        keep: bool,
        trace: Words,
        clocks: Counts,
    ) -> None:
        toggles, highs = count_settled(self._netlist, trace, clocks)
        by_block, by_tap = self._sums(toggles, activity)
        with self._lock:
            activity.settled[stimulus, stretch] += by_block
            activity.settled_by_tap[stretch] += by_tap
            activity.work[stimulus, stretch] += by_block[:, Sum.toggles].sum() + clocks.sum()
            if keep:
                activity.net_toggles += toggles
                activity.net_highs += highs

    def _add_glitches(
        self, activity: Activity, stimulus: int, stretch: int, keep: bool, trace: Words, clocks: int
    ) -> None:
        settled = count_settled(self._netlist, trace[None], [clocks])[0]
        glitches = self._glitches.count(trace, clocks) - settled
        by_block, by_tap = self._sums(glitches, activity)
        with self._lock:
            activity.sampled_glitches[stimulus, stretch] += by_block
            activity.sampled_glitches_by_tap[stretch] += by_tap
            activity.sampled_work[stimulus, stretch] += settled.sum() + clocks
            if keep:
                activity.sampled_net_glitches += glitches

    def _sums(self, toggles: Counts, activity: Activity) -> tuple[Reals, Reals]:
        netlist, costs = self._netlist, self._costs
        by_block = np.zeros((len(Block), len(Sum)))
        by_tap = np.zeros(activity.settled_by_tap.shape[1])
        _weigh(
            toggles, costs.switching, costs.internal, netlist.blocks, netlist.taps, by_block, by_tap
        )
        flops = netlist.flops
        by_block[:, Sum.flop_toggles] = np.bincount(
            netlist.blocks[flops], toggles[flops], len(Block)
        )
        return by_block, by_tap


def _choose(stimuli: int, words: int, count: int, stretch: int) -> NDArray[np.bool_]:
    """Which of a stretch's trace words are sampled: the stimuli take turns, at random places."""
    rng = np.random.default_rng(stretch)
    turns = np.bincount((stretch * count + np.arange(count)) % stimuli, minlength=stimuli)
    return np.array([rng.permutation(words) < turn for turn in turns])


@njit(cache=True, nogil=True)
def _weigh(
    toggles: Counts,
    switching: Reals,
    internal: Reals,
    blocks: NDArray[np.int8],
    taps: NDArray[np.int32],
    by_block: Reals,
    by_tap: Reals,
) -> None:
    for net in range(len(toggles)):
        count, block = toggles[net], blocks[net]
        if count:
            by_block[block, _TOGGLES] += count
            by_block[block, _SWITCHING] += count * switching[net]
            by_block[block, _INTERNAL] += count * internal[net]
            by_tap[taps[net]] += count * (switching[net] + internal[net])
