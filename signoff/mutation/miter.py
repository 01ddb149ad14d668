"""Two copies of a circuit on the same inputs, as an and-inverter graph in the AIGER format.

A literal is twice a variable's number, plus one if it is inverted; 0 and 1 are the constants.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...common.errors import ToolError

Runs = NDArray[np.uint64]
"""A row for each signal, in which each bit is its value in a run of its own."""

_SYMBOL = re.compile(r"([io])(\d+) (\S+?)(?:\[(\d+)\])?(?: .*)?$")
_WORD_LATCH = re.compile(r"l(\d+)(?: \S+\[\d+\])+$")


@dataclass(frozen=True)
class Circuit:
    """Its latches start at zero; what powers up at random is loaded from inputs."""

    inputs: list[int]
    latches: list[tuple[int, int]]
    outputs: list[int]
    gates: list[tuple[int, ...]]
    names: dict[tuple[str, int], tuple[str, int]]
    """The port and bit of each ("i", place) and ("o", place)."""
    words: frozenset[int]
    """The places of the latches that hold a bit of a wider register: data and counters."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """From the text form, with symbols."""
        header, *lines = path.read_text().splitlines()
        sections = []
        for count in map(int, header.split()[2:6]):
            sections.append([tuple(map(int, line.split())) for line in lines[:count]])
            lines = lines[count:]
        inputs, latches, outputs, gates = sections
        symbols = filter(None, map(_SYMBOL.match, lines))
        return cls(
            [row[0] for row in inputs],
            [(row[0], row[1]) for row in latches],
            [row[0] for row in outputs],
            gates,
            {(s[1], int(s[2])): (s[3], int(s[4] or 0)) for s in symbols},
            frozenset(int(s[1]) for s in map(_WORD_LATCH.match, lines) if s),
        )

    def ports(self, side: str) -> dict[tuple[str, str], dict[int, int]]:
        """The places of the inputs ("i") or outputs ("o"), by instance and port, then by bit."""
        found: dict[tuple[str, str], dict[int, int]] = {}
        for (its_side, place), (name, bit) in self.names.items():
            if its_side == side and not name.startswith("init:"):
                instance, _, port = name.rpartition(".")
                found.setdefault((instance, port), {})[bit] = place
        if side == "o" and sum(map(len, found.values())) != len(self.outputs):
            raise ToolError("Yosys left an output of the circuit without a name")
        return found


class Graph:
    """Equal gates are made once, so what a fault cannot reach is shared by both copies."""

    def __init__(self, inputs: int, latches: int) -> None:
        self.inputs = [2 * (1 + n) for n in range(inputs)]
        self.latches = [2 * (1 + inputs + n) for n in range(latches)]
        self._gates: dict[tuple[int, int], int] = {}
        self._first_gate = 1 + inputs + latches

    def both(self, a: int, b: int) -> int:
        if a < b:
            a, b = b, a
        if b == 0 or a == b ^ 1:
            return 0
        if b == 1 or a == b:
            return a
        return self._gates.setdefault((a, b), 2 * (self._first_gate + len(self._gates)))

    def any(self, literals: Iterable[int]) -> int:
        none = 1
        for literal in literals:
            none = self.both(none, literal ^ 1)
        return none ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.any([self.both(a, b ^ 1), self.both(a ^ 1, b)])

    def copy(
        self, circuit: Circuit, inputs: list[int], latches: list[int]
    ) -> tuple[list[int], list[int]]:
        """The copy's outputs, and its latches' next values."""
        own = [*circuit.inputs, *(latch for latch, _ in circuit.latches)]
        new = {0: 0} | dict(zip(own, [*inputs, *latches], strict=True))
        for gate, a, b in circuit.gates:
            new[gate] = self.both(new[a & ~1] ^ a & 1, new[b & ~1] ^ b & 1)
        return (
            [new[output & ~1] ^ output & 1 for output in circuit.outputs],
            [new[value & ~1] ^ value & 1 for _, value in circuit.latches],
        )

    def support(self, literals: Iterable[int]) -> set[int]:
        """The places of the latches on which these depend within a clock."""
        gates, first_latch = [*self._gates], 1 + len(self.inputs)
        seen, waiting = set(), [literal >> 1 for literal in literals]
        while waiting:
            if (variable := waiting.pop()) not in seen:
                seen.add(variable)
                if variable >= self._first_gate:
                    waiting += [literal >> 1 for literal in gates[variable - self._first_gate]]
        return {n - first_latch for n in seen if first_latch <= n < self._first_gate}

    def rising(
        self, next_values: list[int], watched: list[int], clocks: Iterable[Runs], words: int
    ) -> list[bool]:
        """Which of `watched` are ever high, given so many `words` of each input on each clock.

        It stops once the last of them has risen.
        """
        gates, nexts, probes = (np.array(each) for each in ([*self._gates], next_values, watched))
        first_latch, seen = 1 + len(self.inputs), np.zeros(len(watched), bool)
        values = np.zeros((self._first_gate + len(gates), words), np.uint64)
        for inputs in clocks:
            values[1:first_latch] = inputs
            _settle(gates, values)
            seen |= _of_literals(values, probes).any(1)
            if seen[-1]:
                break
            values[first_latch : self._first_gate] = _of_literals(values, nexts)
        return list(seen)

    def write(self, path: Path, next_values: list[int], output: int) -> None:
        """In the binary form, which is the one that ABC reads."""
        counts = len(self.inputs), len(self.latches), 1, len(self._gates)
        header = " ".join(map(str, ["aig", self._first_gate + len(self._gates) - 1, *counts]))
        data = bytearray("".join(f"{n}\n" for n in [header, *next_values, output]).encode())
        for (a, b), gate in self._gates.items():
            for delta in (gate - a, a - b):
                while delta > 127:
                    data.append(delta & 127 | 128)
                    delta >>= 7
                data.append(delta)
        path.write_bytes(data)


def _of_literals(values: Runs, literals: NDArray[np.int64]) -> Runs:
    return values[literals >> 1] ^ (-(literals & 1)).astype(np.uint64)[:, None]


@njit(cache=True, nogil=True)
def _settle(gates: NDArray[np.int64], values: Runs) -> None:
    """The gates are the last rows of `values`."""
    first = len(values) - len(gates)
    for gate in range(len(gates)):
        a, b = gates[gate]
        flip_a, flip_b = np.uint64(-(a & 1)), np.uint64(-(b & 1))
        for word in range(values.shape[1]):
            values[first + gate, word] = (values[a >> 1, word] ^ flip_a) & (
                values[b >> 1, word] ^ flip_b
            )
