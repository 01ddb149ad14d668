"""Delay-aware simulation, which counts glitches too.

Once the zero-delay simulator has given the state before and after each clock edge, every clock
can be replayed by itself. So a word's bits here are clocks, and each gate in turn maps its inputs'
whole waveforms, a word for each tick of time, to its output's.

Delays are inertial, as in Verilog: a pulse shorter than a gate's delay does not pass it.
"""

import math
import threading

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .netlist import Netlist, Nets
from .words import Words, gate_terms, of_three, ones

Ticks = NDArray[np.int32]

# On a netlist so large that their waveforms would pass 1 GB, threads take turns.
_WORDS_AT_ONCE = 2**27


class GlitchSimulator:
    """`delays` has each net's in ticks: its gate's, at least 1, or its source's from the edge.

    Every clock is taken to be long enough for all to settle. `count` may run in several threads.
    """

    def __init__(self, netlist: Netlist, delays: NDArray[np.integer]) -> None:
        self._netlist, self._delays = netlist, delays.astype(np.int32)
        if self._delays[netlist.first_gate :].min(initial=1) < 1 or self._delays.min() < 0:
            raise ValueError("a gate's delay must be at least one tick")
        self._slots, settled = _plan(netlist.fanin, self._delays)
        self.longest_path = int(settled.max())
        """Ticks from the clock edge until no net can change any more."""
        self._waves = int(self._slots.max()) + 1, self.longest_path + 2 * int(delays.max()) + 2
        self._memory = threading.Semaphore(max(_WORDS_AT_ONCE // math.prod(self._waves), 1))

    def count(self, trace: Words, clocks: int) -> NDArray[np.int64]:
        """Every change of each net in the `clocks` of one row of trace words."""
        netlist, valid = self._netlist, np.uint64((1 << clocks) - 1)
        toggles = np.zeros(netlist.nets, np.int64)
        gates = netlist.kinds, netlist.fanin, self._delays, self._slots
        with self._memory:
            waves = np.empty(self._waves, np.uint64)
            _replay(*gates, np.ascontiguousarray(trace), valid, waves, toggles)
            del waves
        return toggles


@njit(cache=True)
def _plan(fanin: Nets, delays: Ticks) -> tuple[Ticks, Ticks]:
    """Each net's row of waveform memory, reused after its last reader, and its latest change."""
    first_gate = len(delays) - fanin.shape[1]
    last_reader, settled = np.arange(len(delays)), delays.copy()
    for net in range(first_gate, len(delays)):
        for pin in range(3):
            source = fanin[pin, net - first_gate]
            last_reader[source] = net
            settled[net] = max(settled[net], settled[source] + delays[net])

    # A source's waveform is one step, written out when it is first read.
    slots, free, used = np.full(len(delays), -1, np.int32), [0], 1
    for net in range(first_gate, len(delays)):
        gate = net - first_gate
        involved = (
            np.int64(fanin[0, gate]),
            np.int64(fanin[1, gate]),
            np.int64(fanin[2, gate]),
            net,
        )
        for each in involved:
            if slots[each] < 0:
                if not free:
                    free.append(used)
                    used += 1
                slots[each] = free.pop()
        for each in involved:
            if last_reader[each] == net:
                last_reader[each] = -1
                free.append(slots[each])
    return np.maximum(slots, 0), settled


# A net has its old value before tick FIRST and its new one from tick LAST on; between the two, its
# waveform is in memory. Readers may have written more of it out: from WRITTEN up to UNWRITTEN.
_FIRST, _LAST, _WRITTEN, _UNWRITTEN = range(4)
_NEVER = 2**30


@njit(cache=True, nogil=True)
def _replay(
    kinds: NDArray[np.uint8],
    fanin: Nets,
    delays: Ticks,
    slots: Ticks,
    trace: Words,
    valid: np.uint64,
    waves: Words,
    toggles: NDArray[np.int64],
) -> None:
    first_gate = len(trace)
    old, new = np.empty(len(delays), np.uint64), np.empty(len(delays), np.uint64)
    spans = np.empty((len(delays), 4), np.int32)
    for net in range(first_gate):
        changed = (trace[net] ^ trace[net] >> np.uint64(1)) & valid
        old[net], new[net] = trace[net], trace[net] ^ changed
        toggles[net] += ones(changed)
        _set_span(spans, net, delays[net], delays[net], changed != 0)

    wanted, unsteady = np.empty(waves.shape[1], np.uint64), np.empty(waves.shape[1], np.uint64)
    for gate in range(len(kinds)):
        net, masks = first_gate + gate, gate_terms(kinds[gate])
        a, b, c = fanin[0, gate], fanin[1, gate], fanin[2, gate]
        old[net] = of_three(masks, old[a], old[b], old[c])
        new[net] = of_three(masks, new[a], new[b], new[c])
        first = min(spans[a, _FIRST], spans[b, _FIRST], spans[c, _FIRST])
        last = max(spans[a, _LAST], spans[b, _LAST], spans[c, _LAST])
        if first == _NEVER:
            _set_span(spans, net, 0, 0, False)
            continue

        for source in (a, b, c):
            row = slots[source]
            for tick in range(np.uint64(first), np.uint64(spans[source, _WRITTEN])):
                waves[row, tick] = old[source]
            for tick in range(np.uint64(spans[source, _UNWRITTEN]), np.uint64(last)):
                waves[row, tick] = new[source]
            spans[source, _WRITTEN] = min(spans[source, _WRITTEN], first)
            spans[source, _UNWRITTEN] = max(spans[source, _UNWRITTEN], last)

        start, length, delay = np.uint64(first), np.uint64(last - first), np.uint64(delays[net])
        row_a, row_b, row_c, row = slots[a], slots[b], slots[c], slots[net]
        for n in range(length):
            at = start + n
            wanted[n] = of_three(masks, waves[row_a, at], waves[row_b, at], waves[row_c, at])
            unsteady[n] = 0
        for n in range(length, length + delay):
            wanted[n] = new[net]
        for ahead in range(np.uint64(1), delay):
            for n in range(length):
                unsteady[n] |= wanted[n] ^ wanted[n + ahead]

        # Each bit follows the wanted value only if that lasts for the whole delay.
        value, changes, out = old[net], 0, start + delay
        for n in range(length):
            following = value & unsteady[n] | wanted[n] & ~unsteady[n]
            changes += ones(following ^ value)
            waves[row, out + n] = value = following
        changes += ones(value ^ new[net])
        toggles[net] += changes

        first, last = first + delays[net], last + delays[net]
        if changes:
            while first < last and waves[row, first] == old[net]:
                first += 1
            while last > first and waves[row, last - 1] == new[net]:
                last -= 1
        _set_span(spans, net, first, last, changes != 0)


@njit(inline="always")
def _set_span(spans: Ticks, net: int, first: int, last: int, changes: bool) -> None:
    spans[net, _FIRST], spans[net, _LAST] = (first, last) if changes else (_NEVER, -1)
    spans[net, _WRITTEN], spans[net, _UNWRITTEN] = (first, last) if changes else (0, 0)
