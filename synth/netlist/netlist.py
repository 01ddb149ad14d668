"""A flat netlist of gates, rising-edge flip-flops on one clock, and RAMs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..cells.library import Library

Nets = NDArray[np.uint32]

ZERO, ONE = 0, 1
CLOCK = "clk"


@dataclass(frozen=True, eq=False)
class RamPort:
    address: Nets
    data: Nets
    enable: Nets
    """One net for each bit of `data`."""
    transparent: bool = False
    """A read port that returns what is written on the same clock."""


@dataclass(frozen=True, eq=False)
class Ram:
    """Simulated by its behaviour: a standard-cell library has no figures for it."""

    path: tuple[str, ...]
    depth: int
    width: int
    reads: tuple[RamPort, ...]
    writes: tuple[RamPort, ...]


@dataclass(frozen=True, eq=False)
class Scope:
    """An instance of the Verilog, with the ports and registers that synthesis kept."""

    path: tuple[str, ...]
    signals: dict[str, Nets]


@dataclass(frozen=True, eq=False)
class Netlist:
    """Nets are numbered by their drivers: the two constants, the input bits, the flip-flops from
    `first_flop`, the RAMs' read data, and from `first_gate` the gates, each after its inputs.
    The clock is no net.
    """

    name: str
    library: Library
    inputs: dict[str, Nets]
    outputs: dict[str, Nets]
    first_flop: int
    flop_data: Nets
    rams: tuple[Ram, ...]
    first_gate: int
    kinds: NDArray[np.uint8]
    """Each gate's `Gate`."""
    fanin: Nets
    """Shape (3, gates): the nets on pins A, B and C, with ZERO where there is no such pin."""
    blocks: NDArray[np.int8]
    """Each net's `Block`."""
    taps: NDArray[np.int32]
    """Each net's tap (in a folded core, its lane), or SHARED."""
    scopes: tuple[Scope, ...]

    @property
    def nets(self) -> int:
        return self.first_gate + len(self.kinds)

    @property
    def flops(self) -> slice:
        """The nets that flip-flops drive."""
        return slice(self.first_flop, self.first_flop + len(self.flop_data))

    @property
    def cells(self) -> int:
        return len(self.kinds) + len(self.flop_data)

    @cached_property
    def runs(self) -> NDArray[np.int64]:
        """Where each stretch of gates of one kind starts, and where the last ends."""
        return np.flatnonzero(np.diff(self.kinds.astype(int), prepend=-1, append=-1))
