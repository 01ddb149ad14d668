"""Proves that a circuit behaves the same with a mutation as without.

Most registers are the same in both copies, and a model checker is slow to find that out. So the
copies share every register that no run has yet shown to differ, and the proof must also show that
both would give it the same next value. A counterexample to that is one more run. ABC alone gives
up on some of a folded core's harmless mutants: docs/signoff.md names them.
"""

import random
import tempfile
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..model_checker import Answer, check_models
from .generated import SELECT
from .miter import Circuit, Graph

_SWEEP = ("read_aiger miter.aig", "scleanup", "lcorr", "scleanup", "ifraig -C 100")
# By thoroughness: the search with data and counters free, and the search with them as they are.
_SEARCHES = {
    False: ("pdr -F 20 -C 2000", "pdr -F 8 -C 2000"),
    True: ("pdr -F 100 -C 20000", "pdr -t -F 100 -C 20000"),
}
_TRIES = {False: 2, True: 12}
_TIMEOUT = 60
_RUNS = 512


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
    apart = _miter(scope, number, range(len(scope.circuit.latches)))
    width = len(apart.graph.inputs)
    runs: Iterable[Sequence[int]] = _random_runs(scope.circuit, width, clocks)
    split: set[int] = set()
    loose, exact = _SEARCHES[thorough]
    for _ in range(_TRIES[thorough]):
        *parted, harmed = apart.graph.rising(apart.next_values, [*apart.parting, apart.harm], runs)
        if harmed:
            return False
        split |= {n for n, differs in enumerate(parted) if differs}
        # With data and counters free to take any value, a proof need not count through a pass.
        answer = _ask(scope, number, split, scope.circuit.words - split, loose)
        if answer.rises:
            answer = _ask(scope, number, split, (), exact)
        if not answer.rises or len(answer.inputs) != width * answer.clocks:
            return answer.rises is False
        trace = [-int(bit) for bit in answer.inputs]
        runs = [trace[start : start + width] for start in range(0, len(trace), width)]
    return False


def _ask(
    scope: Scope, number: int, split: Container[int], free: Collection[int], search: str
) -> Answer:
    """Whether the outputs can differ, or a latch that is not in `split`."""
    miter = _miter(scope, number, split, free)
    shared = (differs for n, differs in enumerate(miter.parting) if n not in split)
    wrong = miter.graph.any([miter.harm, *shared])
    if wrong == 0:
        return Answer(rises=False)
    with tempfile.TemporaryDirectory() as scratch:
        miter.graph.write(Path(scratch, "miter.aig"), miter.next_values, wrong)
        return check_models([[*_SWEEP, search]], Path(scratch), _TIMEOUT)[0]


def _random_runs(circuit: Circuit, width: int, clocks: int) -> Iterator[list[int]]:
    """In half the runs, a one-bit input is held low: strobes and resets would stop every pass."""
    bits = random.Random(0).getrandbits
    allowed = [-1] * width
    for port in circuit.ports("i").values():
        if len(port) == 1:
            allowed[2 * min(port.values())] = bits(_RUNS)
    for _ in range(clocks):
        yield [bits(_RUNS) & mask for mask in allowed]


def _miter(scope: Scope, number: int, split: Container[int], free: Collection[int] = ()) -> _Miter:
    """The copy with mutation `number` has its own latches at `split`, and shares the rest.

    Of those that it shares, the `free` ones take any value on any clock.
    """
    circuit, size = scope.circuit, len(scope.circuit.latches)
    inputs, outputs = circuit.ports("i"), circuit.ports("o")
    width = 2 * len(circuit.inputs)
    graph = Graph(width + len(free), 2 * size + 1)
    shared, spare = graph.inputs[:width:2], graph.inputs[1:width:2]
    freed = dict(zip(free, graph.inputs[width:], strict=True))
    state = [freed.get(n, graph.latches[n]) for n in range(size)]
    started = graph.latches[-1]
    for place in inputs.get(("", "rst"), {}).values():
        shared[place] = graph.any([shared[place], started ^ 1])
    own = list(shared)
    for bit, place in inputs["", SELECT].items():
        shared[place], own[place] = 0, number >> bit & 1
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

    differences = graph.any(graph.both(used(*port), differs(*port)) for port in outputs)
    counts = started if ("", "rst") in inputs else 1
    parting = list(map(graph.differ, sound_next, faulty_next))
    return _Miter(graph, [*sound_next, *faulty_next, 1], parting, graph.both(counts, differences))
