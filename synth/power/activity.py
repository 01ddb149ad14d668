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
from functools import partial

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

_THREADS = min(os.cpu_count() or 1, 4)
_per_net_lock = threading.Lock()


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


class Tally:
    """Sums of toggles, for each stimulus and stretch."""

    def __init__(self, netlist: Netlist, stimuli: int, stretches: int) -> None:
        self.by_block = np.zeros((stimuli, stretches, len(Block), len(Sum)))
        self.by_tap = np.zeros((stimuli, stretches, int(netlist.taps.max()) + 2))
        """In pJ. The last column is for what the taps share."""
        self.work = np.zeros((stimuli, stretches))
        """The clocks counted plus their settled toggles, by which glitches are scaled."""


class Activity:
    """One schedule's settled toggles on all clocks, and its glitches on those sampled."""

    def __init__(self, netlist: Netlist, schedule: Schedule, stretches: int) -> None:
        self.settled = Tally(netlist, len(schedule.runs), stretches)
        self.glitches = Tally(netlist, len(schedule.runs), stretches)
        nets = 0 if schedule.nets_from is None else netlist.nets
        self.net_toggles, self.net_highs, self.net_glitches = np.zeros((3, nets), np.int64)

    @property
    def glitch_scale(self) -> Reals:
        """For each stretch, from the clocks sampled to all; 0 where none were."""
        whole, sampled = self.settled.work.sum(axis=0), self.glitches.work.sum(axis=0)
        return np.divide(whole, sampled, np.zeros(len(sampled)), where=sampled > 0)


@dataclass(frozen=True)
class _Simulation:
    activity: Activity
    schedule: Schedule
    stimulus: int


@dataclass(frozen=True)
class Counter:
    """`glitch_words` trace words of each stretch and schedule go through the glitch simulator."""

    design: Design
    netlist: Netlist
    costs: Costs
    glitches: GlitchSimulator
    glitch_words: int

    def count(
        self, schedules: Mapping[str, Schedule], edges: Counts, advance: Callable[[float], None]
    ) -> dict[str, Activity]:
        """`edges` are the sample counts between stretches. `advance` hears of each stretch."""
        activities = {
            name: Activity(self.netlist, schedule, len(edges) - 1)
            for name, schedule in schedules.items()
        }
        simulations = [
            _Simulation(activities[name], schedule, stimulus)
            for name, schedule in schedules.items()
            for stimulus in range(len(schedule.runs))
        ]
        runs = [simulation.schedule.runs[simulation.stimulus] for simulation in simulations]
        drive = Drive(self.design, self.netlist, runs)
        # Sums are added in the order of the tasks, so that threads cannot change a last digit.
        pending: deque[Future[Callable[[], None]]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for stretch, samples in enumerate(np.diff(edges)):
                for task in self._tasks(drive, simulations, stretch, int(samples)):
                    pending.append(pool.submit(task))
                    if len(pending) > max(len(simulations), _THREADS):
                        pending.popleft().result()()
                advance(1)
            for future in pending:
                future.result()()
        drive.finish()
        return activities

    def _tasks(
        self, drive: Drive, simulations: list[_Simulation], stretch: int, samples: int
    ) -> Iterator[Callable[[], Callable[[], None]]]:
        words = len(word_edges(self.design.timing.clocks_for(samples))) - 1
        chosen = _choose(len(simulations[0].schedule.runs), words, self.glitch_words, stretch)
        for traces, clocks in drive.advance(samples):
            sampled, chosen = chosen[:, : len(clocks)], chosen[:, len(clocks) :]
            for simulation, trace in zip(simulations, traces, strict=True):
                if stretch >= simulation.schedule.first:
                    yield partial(
                        self._count,
                        simulation,
                        stretch,
                        trace,
                        clocks,
                        sampled[simulation.stimulus],
                    )

    def _count(
        self,
        simulation: _Simulation,
        stretch: int,
        trace: Words,
        clocks: Counts,
        sampled: NDArray[np.bool_],
    ) -> Callable[[], None]:
        """Does the simulation, and returns the step that adds its sums to the simulation's."""
        activity, nets_from = simulation.activity, simulation.schedule.nets_from
        toggles, highs = count_settled(self.netlist, trace, clocks)
        sums = [(activity.settled, *self._weigh(toggles), toggles.sum() + clocks.sum())]
        per_net = [(activity.net_toggles, toggles), (activity.net_highs, highs)]
        if sampled.any():
            trace, clocks = trace[sampled], clocks[sampled]
            settled = count_settled(self.netlist, trace, clocks)[0]
            glitches = sum(map(self.glitches.count, trace, clocks.tolist()), -settled)
            sums.append((activity.glitches, *self._weigh(glitches), settled.sum() + clocks.sum()))
            per_net.append((activity.net_glitches, glitches))
        if nets_from is not None and stretch >= nets_from:
            with _per_net_lock:
                for total, counts in per_net:
                    total += counts

        def add() -> None:
            for tally, by_block, by_tap, work in sums:
                tally.by_block[simulation.stimulus, stretch] += by_block
                tally.by_tap[simulation.stimulus, stretch] += by_tap
                tally.work[simulation.stimulus, stretch] += work

        return add

    def _weigh(self, toggles: Counts) -> tuple[Reals, Reals]:
        blocks, taps, flops = self.netlist.blocks, self.netlist.taps, self.netlist.flops
        by_block, by_tap = np.zeros((len(Block), len(Sum))), np.zeros(taps.max() + 2)
        _weigh(toggles, self.costs.switching, self.costs.internal, blocks, taps, by_block, by_tap)
        by_block[:, Sum.flop_toggles] = np.bincount(blocks[flops], toggles[flops], len(Block))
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
