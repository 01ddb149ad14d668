"""A pipelined core that takes several samples a clock."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Mux, Signal

from .. import signatures
from ..roles import Role, attributes
from ..stages import Stages
from .pipelined import NEIGHBOURS, Pipelined


class Wide(Pipelined):
    """The taps, with an adder tree for each sample of a beat and the updates in flight. Each pair
    of taps has its own copy of the stretch of delay line that it multiplies."""

    def wire_x(self, m: Module, stages: Stages, taps: Sequence[Any]) -> None:
        """One register would feed as many taps as a beat has samples, and the wires to their
        multipliers would then set the clock."""
        lines, attrs = self.structure.lines, {"keep": 1} | attributes(Role.DELAY_LINE)
        for channel in range(lines.inputs):
            own = taps[channel * lines.taps :][: lines.taps]
            newest, copies = self.samples.x[channel :: lines.inputs][::-1], {}
            for place, tap in enumerate(own):
                for back, port in enumerate(signatures.in_beat(tap, "x_in")[::-1]):
                    group, age = place // NEIGHBOURS, place + back * lines.samples_per_symbol
                    if (group, age) not in copies:
                        label = f"x_{channel}_aged_{age}_for_{group}"
                        copy = Signal(port.shape(), name=label, reset_less=True, attrs=attrs)
                        if age < len(newest):
                            m.d.sync += copy.eq(newest[age])
                        else:
                            moved = Mux(tap.advance, own[age - len(newest)].x_in, copy)
                            m.d.sync += copy.eq(Mux(tap.flush, 0, moved))
                        copies[group, age] = copy
                    m.d.comb += port.eq(copies[group, age])
