"""Proves that a circuit behaves the same with a mutation as without.

Most registers are the same in both copies, and a model checker is slow to find that out. So the
copies share every register that no run has yet shown to differ, and the proof must also show that
both would give it the same next value. A counterexample to that is one more run. ABC alone gives
up on some of a folded core's harmless mutants.
"""

import tempfile
import time
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from ..model_checker import Answer, check_models
from .generated import SELECT
from .miter import Circuit, Graph, Runs

_SWEEP = ("read_aiger miter.aig", "scleanup", "lcorr", "scleanup", "ifraig -C 100")
# By thoroughness: the search with data and counters free, and the search with them as they are.
_SEARCHES = {
    False: ("pdr -F 20 -C 2000", "pdr -F 8 -C 2000"),
    True: ("pdr", "pdr -t"),
}
_TRIES = {False: 2, True: 12}
_SECONDS = {False: 5, True: 20}
_RUN_WORDS = 8
_WRITTEN, _READ = "WR_DATA", "RD_DATA"


@dataclass(frozen=True)
class Scope:
    """A module with survivors in it, and its taps, trees, RAMs or multipliers cut out as boxes."""

    circuit: Circuit
    excuse: str
    qualifiers: Mapping[str, str]
    """Signals that mean something only while another, of the same box, is high."""
    functions: Mapping[str, str | None]
    """Boxes' outputs that follow an input within the clock; None for a box that is just that."""


@dataclass(frozen=True)
class _Miter:
    graph: Graph
    next_values: list[int]
    parting: list[int]
    """For each latch, high if its next values differ."""
    harm: int
    """High if the outputs differ."""


def is_equivalent(scope: Scope, number: int, clocks: int, thorough: bool) -> bool:
    """True only if proved, for any number of clocks from any power-up state that both share.

    Random runs of `clocks` make the first guess at which registers differ.
    """
    together = _miter(scope, number, ())
    if not together.harm and not any(together.parting):
        return True  # the mutation reaches no register and no output
    deadline, (loose, exact) = time.monotonic() + _SECONDS[thorough], _SEARCHES[thorough]

    def ask(split: set[int], free: Collection[int], search: str) -> Answer:
        return _ask(_miter(scope, number, split, free), split, search, deadline - time.monotonic())

    # With data and counters free to take any value, a proof need not count through a pass. Those
    # that lie just ahead of the mutation may have a range that matters.
    words = scope.circuit.words
    distant = words - together.graph.support([together.harm, *together.parting])
    if not thorough and ask(set(), distant, loose).rises is False:
        return True
    apart = _miter(scope, number, range(len(scope.circuit.latches)))
    width = len(apart.graph.inputs)
    runs: Iterable[Runs] = _random_runs(scope.circuit, width, clocks)
    split: set[int] = set()
    for _ in range(_TRIES[thorough]):
        watched = [*apart.parting, apart.harm]
        *parted, harmed = apart.graph.rising(apart.next_values, watched, runs, _RUN_WORDS)
        if harmed:
            return False
        split |= {n for n, differs in enumerate(parted) if differs}
        answer = ask(split, words - split, loose)
        if answer.rises:
            answer = ask(split, distant - split, loose)
        if answer.rises:
            answer = ask(split, (), exact)
        if not answer.rises or len(answer.inputs) != width * answer.clocks:
            return answer.rises is False
        # Random clocks after the trace carry its difference on to the registers further down.
        trace = np.array([-int(bit) for bit in answer.inputs]).astype(np.uint64)
        runs = chain(
            trace.reshape(-1, width, 1).repeat(_RUN_WORDS, 2),
            _random_runs(scope.circuit, width, clocks),
        )
    return False


def _ask(miter: _Miter, split: Container[int], search: str, seconds: float) -> Answer:
    """Whether the outputs can differ, or a latch that is not in `split`."""
    shared = (differs for n, differs in enumerate(miter.parting) if n not in split)
    wrong = miter.graph.any([miter.harm, *shared])
    if wrong == 0:
        return Answer(rises=False)
    with tempfile.TemporaryDirectory() as scratch:
        miter.graph.write(Path(scratch, "miter.aig"), miter.next_values, wrong)
        return check_models([[*_SWEEP, search]], Path(scratch), max(seconds, 0))[0]


def _random_runs(circuit: Circuit, width: int, clocks: int) -> Iterator[Runs]:
    """In half the runs, a one-bit input is held low: strobes and resets would stop every pass."""
    bits = np.random.default_rng(0).bit_generator.random_raw
    allowed = ~np.zeros((width, _RUN_WORDS), np.uint64)
    for port in circuit.ports("i").values():
        if len(port) == 1:
            allowed[2 * min(port.values())] = bits(_RUN_WORDS)
    for _ in range(clocks):
        yield bits(allowed.shape) & allowed


def _miter(scope: Scope, number: int, split: Container[int], free: Collection[int] = ()) -> _Miter:
    """The copy with mutation `number` has its own latches at `split`, and shares the rest.

    Of those that it shares, the `free` ones take any value on any clock.
    """
    circuit, size = scope.circuit, len(scope.circuit.latches)
    inputs, outputs = circuit.ports("i"), circuit.ports("o")
    width = 2 * len(circuit.inputs)
    columns = [
        (box, bit) for box, port in outputs if port == _WRITTEN for bit in outputs[box, port]
    ]
    graph = Graph(width + len(free), 2 * size + len(columns) + 1)
    shared, spare = graph.inputs[:width:2], graph.inputs[1:width:2]
    freed = dict(zip(free, graph.inputs[width:], strict=True))
    state = [freed.get(n, graph.latches[n]) for n in range(size)]
    started = graph.latches[-1]
    counts = started if ("", "rst") in inputs else 1
    for place in inputs.get(("", "rst"), {}).values():
        shared[place] = graph.any([shared[place], started ^ 1])
    own = list(shared)
    for bit, place in inputs["", SELECT].items():
        shared[place], own[place] = 0, number >> bit & 1
    # Once a RAM has been given other data in one bit of its words, it may give anything there.
    tainted = dict(zip(columns, graph.latches[2 * size : -1], strict=True))
    for (box, bit), taint in tainted.items():
        place = inputs[box, _READ][bit]
        own[place] = graph.differ(shared[place], graph.both(taint, spare[place]))
    sound, sound_next = graph.copy(circuit, shared, state)
    latches = [graph.latches[size + n] if n in split else state[n] for n in range(size)]

    def differs(box: str, port: str) -> int:
        return graph.any(graph.differ(sound[n], faulty[n]) for n in outputs[box, port].values())

    # A function of other operands may give anything. One may feed another, so go round again.
    functions = [(box, port) for box, port in inputs if box and port in scope.functions]
    before = None
    while own != before:
        before = list(own)
        faulty, faulty_next = graph.copy(circuit, own, latches)
        for box, port in functions:
            operand = scope.functions[port]
            operands = [operand] if operand else [name for at, name in outputs if at == box]
            apart = graph.any(differs(box, name) for name in operands)
            for place in inputs[box, port].values():
                own[place] = graph.differ(shared[place], graph.both(apart, spare[place]))

    stateless = {box for box, port in functions if scope.functions[port] is None}

    def used(box: str, port: str) -> int:
        if box in stateless:
            return 0
        qualifier = outputs.get((box, scope.qualifiers.get(port, "")))
        return graph.any(sound[n] for n in qualifier.values()) if qualifier else 1

    def taints(box: str, bit: int) -> int:
        place = outputs[box, _WRITTEN][bit]
        written = graph.both(used(box, _WRITTEN), graph.differ(sound[place], faulty[place]))
        return graph.any([tainted[box, bit], graph.both(counts, written)])

    compared = [(box, port) for box, port in outputs if port != _WRITTEN]
    differences = graph.any(graph.both(used(*port), differs(*port)) for port in compared)
    parting = list(map(graph.differ, sound_next, faulty_next))
    next_values = [*sound_next, *faulty_next, *(taints(*column) for column in columns), 1]
    return _Miter(graph, next_values, parting, graph.both(counts, differences))
