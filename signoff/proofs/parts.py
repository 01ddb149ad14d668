"""What a proof is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...design import Design
from ...hdl.export import Verilog, export
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ..faults import Fault

INDUCTION = ("scorr -F 2 -C 100000", "pdr")
"""Signal correspondence proves what is inductive, and leaves the rest to PDR."""
PDR = ("lcorr", "pdr")
"""Only equal registers are merged first, which stays quick with thousands of them."""
REACHABILITY = ("scorr", "addflop", "reach -F 1000000 -B 5000000")
"""Every reachable state, as a BDD: counters that run side by side defeat PDR."""


class Subject:
    """A design with its Verilog, and the parts of it that the proofs speak of."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.verilog: Verilog = export(design)
        self.top = self.verilog.place()
        self.core = core = self.top.core
        self.array, self.step, self.events = core[Role.ARRAY], core[Role.STEP], core[Role.EVENTS]
        self.queue, self.taps = core[Role.OUTPUT_QUEUE], list(core.all(Role.TAP))

    def every(self, *roles: Role) -> tuple[Place, ...]:
        return tuple(place for role in roles for place in self.top.all(role))


@dataclass(frozen=True)
class Part:
    template: str
    claim: str
    subject: Subject
    faults: Mapping[str, Fault]
    """By the check that each must make fail."""
    abstraction: str
    assumes: str = ""
    """What it takes on trust, and no other part proves."""
    free_nets: Iterable[Place] = ()
    free_instances: Iterable[Place] = ()
    """Their outputs may take any value on any clock, which only adds behaviours."""
    free_rams: bool = False
    alone: Place | None = None
    """The instance whose module is proved by itself, in place of the whole core."""
    engine: tuple[str, ...] = INDUCTION
    search_from: int = 0
    """A long trace is found far sooner if the shorter ones need not be ruled out first."""
    calm: bool = False
    """Whether such traces are sought only among runs at the full rate, with one reset and no
    strobe. That is quicker still. The proof itself is never so limited."""
    context: Mapping[str, Any] = field(default_factory=dict)
    suffix: str = ""

    @property
    def name(self) -> str:
        """Of its files."""
        return self.template + self.suffix


@dataclass(frozen=True)
class Proof:
    name: str
    title: str
    parts: tuple[Part, ...]
    reason: str = ""
