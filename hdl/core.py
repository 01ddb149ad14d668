"""The adaptive filter: its parts, and the wires between them.

s_axis ─▶ input stage ─▶ array ─ sum ─▶ error ─ result ─▶ output stage ─▶ m_axis
                           ▲              │ e
pins ───▶ schedule ─ mode ─┴──── μ·e ── step
"""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import Signature, connect, flipped

from ..design import Design
from .arrays import array_class
from .arrays.base import TapFactory
from .errors import make_errors
from .events import Events
from .fixed import wire
from .flags import Flags
from .input_stage import InputStage
from .output_stage import OutputStage
from .roles import Role, add_block
from .schedule import Schedule
from .signatures import feed, forward, in_beat, members
from .steps import make_step
from .steps.base import Neighbours


class Core(wiring.Component):
    """The adaptive filter: an array of taps, in a loop through the error and the step.

    Its ports are those of the generated Verilog, and docs/core.md has their contract. A beat is
    accepted every `design.timing.clocks_per_sample` clocks while results are taken, and its result
    is offered `design.timing.latency` clocks later.
    """

    def __init__(
        self, design: Design, make_tap: TapFactory | None = None, shown: Signature | None = None
    ) -> None:
        """`shown` adds ports for a beat's results, as they are made and before they queue."""
        self.design, self._make_tap, self._shown = design, make_tap, shown
        super().__init__({**members(design.interface.ports), **(shown.members if shown else {})})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        structure, build, table = self.design.structure, self.design.build, self.design.interface
        array = array_class(build)(structure, build, self._make_tap)
        *earlier, error = errors = make_errors(structure, build, upstream=array.stages)
        step = make_step(structure, build.array, error)
        inputs = InputStage(structure, table, build.array, error.reference.signature.flip())
        outputs = OutputStage(table, build, upstream=error.upstream + error.stages)
        schedule, events = Schedule(structure, table), Events(structure, table)
        flags = Flags(table, build.array)
        assert build.timing.latency == sum(p.latency for p in (inputs, array, error, outputs))

        add_block(m, Role.INPUT_STAGE, inputs)
        add_block(m, Role.SCHEDULE, schedule)
        add_block(m, Role.ARRAY, array)
        add_block(m, Role.ERROR, error)
        add_block(m, Role.STEP, step)
        add_block(m, Role.OUTPUT_STAGE, outputs)
        add_block(m, Role.EVENTS, events)
        add_block(m, Role.FLAGS, flags)
        for part in (inputs, schedule, outputs, events, flags):
            forward(m, self, part, part.outer)

        connect(m, inputs.samples, array.samples)
        sources = in_beat(inputs, "reference"), in_beat(array, "sum")
        for each, reference, total in zip(errors, *sources, strict=True):
            connect(m, reference, each.reference)
            connect(m, total, each.sum)
        for sample, each in enumerate(earlier):
            add_block(m, Role.ERROR, each, f"{Role.ERROR}_{sample}")
            feed(m, each.result, outputs.earlier_result[sample], flags.earlier_result[sample])
        connect(m, events.event, array.event)
        feed(m, schedule.mode, array.mode, error.mode, step.mode)
        feed(m, error.for_step, step.error)
        feed(m, step.mu_e, array.mu_e)
        result = step.join(m, Neighbours(inputs, array, error, schedule.mode))
        feed(m, result, outputs.result, flags.result)
        if self._shown:
            made = [*(each.result for each in earlier), result]
            for each, port in zip(made, in_beat(self, "result"), strict=True):
                feed(m, each, flipped(port))
        feed(m, array.event, schedule.event, error.event, flags.event)
        refused = array.refused
        if structure.feedback:
            refused |= error.refused
            if build.weight_access:
                m.d.comb += events.feedback_rdata.eq(error.rdata)

        accept = wire(m, "accept", self.s_axis_tvalid & self.s_axis_tready)
        in_flight, full = array.occupancy(m, accept, loop=step.upstream + step.stages)
        ready = outputs.room & ~events.busy
        m.d.comb += [
            self.s_axis_tready.eq(ready if full is None else ready & ~full),
            *(part.accept.eq(accept) for part in (inputs, schedule, outputs)),
            outputs.last.eq(inputs.last),
            events.in_flight.eq(in_flight),
            flags.mu_e_clipped.eq(step.clipped),
            flags.weight_refused.eq(refused),
        ]
        return m
