"""From a sample's result to the output stream."""

from typing import Any

from amaranth import Cat, Const, Module, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.build import Build
from ..design.interface import Group, Interface
from . import signatures
from .fixed import wire
from .output_queue import OutputQueue
from .roles import Role, add_block
from .stages import StageNames, Stages
from .words import split, word


class OutputStage(wiring.Component):
    """Queues each result, and offers it with its samples sign-extended to whole bytes.

    A sample may be accepted while there is `room`. `last` comes at its start, and waits here while
    it is in the `upstream` stages.
    """

    def __init__(self, interface: Interface, build: Build, upstream: StageNames) -> None:
        self._interface, self._build, self._upstream = interface, build, upstream
        self.latency = len(build.array.output_stages)
        stream = [port for port in interface.ports if port.name.startswith("m_axis_")]
        self.outer = stream + interface.ports_in(Group.STATUS)
        words = {
            field.output: word(field.format, interface.lines.parts if field.is_sample else 1)
            for field in interface.fields_out
        }
        samples = {f.output: words[f.output] for f in interface.fields_out if f.is_sample}
        earlier = In(signatures.outputs(**samples))
        super().__init__(
            {
                "accept": In(1),
                "room": Out(1),
                "last": In(1),
                "result": In(signatures.outputs(valid=1, **words)),
                **signatures.earlier("result", earlier, interface.samples_per_beat),
                **signatures.members(self.outer),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, interface, array = Module(), self._interface, self._build.array
        results, fields = signatures.in_beat(self, "result"), interface.fields_out
        values = []
        for field in fields:
            value = getattr(results[field.sample], field.output)
            value = split(value, interface.lines.parts)[field.part] if field.is_sample else value
            values.append(value[field.fixed_bits :])
        last = Stages(m, array).carry("last", self.last, *self._upstream)

        capacity = 1 if array.time_shared else self._build.timing.latency + 1
        queue = add_block(m, Role.OUTPUT_QUEUE, OutputQueue(len(Cat(values, last)), capacity))
        m.d.comb += [
            queue.reserve.eq(self.accept),
            queue.push.eq(self.result.valid),
            queue.result.eq(Cat(values, last)),
            queue.ready.eq(self.m_axis_tready),
            self.room.eq(queue.room),
            self.m_axis_tvalid.eq(queue.valid),
            self.m_axis_tlast.eq(queue.oldest[-1]),
        ]
        rest: Value = queue.oldest
        ports: dict[str, list[Value]] = {field.port: [] for field in fields}
        for field, value in zip(fields, values, strict=True):
            code, rest = rest[: len(value)], rest[len(value) :]
            if field.fixed_bits:
                code = Cat(Const(field.fixed_code, field.fixed_bits), code)
            if field.is_sample:
                like = signed(interface.field_bits)
                code = wire(m, f"{field.name}_extended", code.as_signed(), like)
            ports[field.port].append(code)
        m.d.comb += [getattr(self, port).eq(Cat(codes)) for port, codes in ports.items()]
        return m
