"""From a sample's result to the output stream."""

from typing import Any

from amaranth import Cat, Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.build import Build
from ..design.interface import Group, Interface
from . import signatures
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
        results, values, ports = signatures.in_beat(self, "result"), [], []
        for field in interface.fields_out:
            value, port = getattr(results[field.sample], field.output), getattr(self, field.port)
            if field.is_sample:
                value = split(value, interface.lines.parts)[field.part]
                port = Signal(signed(interface.field_bits), name=f"{field.name}_extended")
            values.append(value)
            ports.append(port)
        for name in dict.fromkeys(field.port for field in interface.fields_out if field.is_sample):
            own = zip(interface.fields_out, ports, strict=True)
            m.d.comb += getattr(self, name).eq(Cat(port for f, port in own if f.port == name))
        ports.append(self.m_axis_tlast)
        values.append(Stages(m, array).carry("last", self.last, *self._upstream))

        capacity = 1 if array.time_shared else self._build.timing.latency + 1
        queue = add_block(m, Role.OUTPUT_QUEUE, OutputQueue(len(Cat(values)), capacity))
        m.d.comb += [
            queue.reserve.eq(self.accept),
            queue.push.eq(self.result.valid),
            queue.result.eq(Cat(values)),
            queue.ready.eq(self.m_axis_tready),
            self.room.eq(queue.room),
            self.m_axis_tvalid.eq(queue.valid),
        ]
        rest: Value = queue.oldest
        for value, port in zip(values, ports, strict=True):
            bits, rest = rest[: len(value)], rest[len(value) :]
            m.d.comb += port.eq(bits.as_signed() if value.shape().signed else bits)
        return m
