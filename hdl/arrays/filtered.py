"""The folded array of filtered-x LMS, whose update multiplies x through the secondary path."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Value
from amaranth.lib.wiring import Out

from .. import signatures
from ..fixed import drop_bits
from ..path_filter import PathFilter
from ..roles import Role, add_block
from ..stages import StageNames
from .two_lines import TwoLines


class Filtered(TwoLines):
    """The lanes, and the filter that makes the filtered x for their second delay line."""

    def ports(self) -> dict[str, Any]:
        measured = Out(signatures.measured(self.structure))
        shown = {"measured": measured} if self.structure.step.follows_level else {}
        return super().ports() | shown | {"path_busy": Out(1)}

    def measured_samples(self, samples: Any) -> Any:
        return self.measured

    def occupancy(self, m: Module, accept: Value, loop: StageNames) -> tuple[Value, Value | None]:
        in_flight, _ = super().occupancy(m, accept, loop)
        return in_flight, in_flight | self.path_busy

    def second_samples(self, m: Module) -> Sequence[Value]:
        path = PathFilter(self.structure, self.build.array.ram_style)
        add_block(m, Role.PATH_FILTER, path)
        signatures.feed(m, self.samples, path.samples)
        m.d.comb += self.path_busy.eq(path.busy)
        if self.structure.step.follows_level:
            kind = self.structure.lines.path
            assert kind
            m.d.comb += [
                self.measured.start.eq(path.filtered.start),
                self.measured.x[0].eq(path.filtered.x[0]),
                self.measured.x[1].eq(drop_bits(self.samples.x[0], kind.floor_shift)),
            ]
        return path.filtered.x
