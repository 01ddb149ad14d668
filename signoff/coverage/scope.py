"""A core as coverage points see it: its parts by role, and the conditions that many share."""

from collections.abc import Callable, Iterator

from ...design import Design
from ...hdl.export import export
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...sim.cost import reach
from ...sim.harness.points import INSTANCE
from ..axes import Axis, axes

Rows = Iterator[tuple[str, ...]]
"""Each a point's name and condition, and perhaps why this design cannot meet it."""

_WATCHED_TAPS = 8


class Scope:
    def __init__(self, design: Design) -> None:
        self.design, self.structure, self.build = design, design.structure, design.build
        self.top = export(design).place(INSTANCE)
        self.core = core = self.top.core
        self.array, self.schedule = core[Role.ARRAY], core[Role.SCHEDULE]
        self.error, *self.earlier_errors = core.all(Role.ERROR)
        self.step, self.axes = core[Role.STEP], axes(self.structure.parts)
        self.queue = core[Role.OUTPUT_QUEUE]
        taps = list(core.all(Role.TAP))
        watched = {n * (len(taps) - 1) // (_WATCHED_TAPS - 1) for n in range(_WATCHED_TAPS)}
        self._taps = [taps[n] for n in sorted(watched)]

    def in_a_tap(self, condition: Callable[[Place], str]) -> str:
        return " || ".join(f"({condition(tap)})" for tap in self._taps)

    def filtering(self, tap: Place) -> str:
        if self.build.array.time_shared:
            return f"{self.array}.valid_after_filter_product && {tap}.filtering"
        return f"{tap}.advance"

    def updating(self, tap: Place) -> str:
        due = f"{tap}.adapt && !{tap}.restart"
        if self.build.array.time_shared:
            due = f"{tap}.at_add_update_valid && {tap}.update_due"
        return due + f" && !{tap}.load" * self.build.weight_access

    def landing(self, tap: Place, axis: Axis) -> str:
        return f"{self.updating(tap)} && !{axis.block(tap, Role.WEIGHT_ADDER)}.overflow"

    @property
    def beats_a_turn(self) -> int:
        return self.structure.schedule.update_every // self.build.array.samples_per_beat

    @property
    def adapting(self) -> str:
        its_turn = f" && {self.schedule}.its_turn" * (self.beats_a_turn > 1)
        return f"{self.schedule}.accept && !{self.core}.freeze{its_turn}"

    @property
    def needs_loads(self) -> str:
        return "" if self.build.weight_access else "only a load puts a weight there for certain"

    def too_far(self, samples: int) -> str:
        return f"it takes {samples:,} samples" * (samples > reach(self.design, "verilator"))
