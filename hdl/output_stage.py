"""From a sample's result to the output stream."""

from typing import Any

from amaranth import Cat, Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.build import Build
from ..design.interface import Group, Interface
from . import signatures
from .fixed import shape
from .output_queue import OutputQueue
from .roles import Role, add_block
from .stages import StageNames, Stages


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
        result = {name: shape(fixed) for name, fixed in interface.results.items()}
        super().__init__(
            {
                "accept": In(1),
                "room": Out(1),
                "last": In(1),
                "result": In(signatures.outputs(valid=1, **result)),
                **signatures.members(self.outer),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, interface, array = Module(), self._interface, self._build.array
        fields = [Signal(signed(interface.field_bits), name=name) for name in interface.fields_out]
        ports = [*fields, *(getattr(self, status.name) for status in interface.status)]
        values = [getattr(self.result, name) for name in interface.results]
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
            self.m_axis_tdata.eq(Cat(fields)),
        ]
        rest: Value = queue.oldest
        for value, port in zip(values, ports, strict=True):
            bits, rest = rest[: len(value)], rest[len(value) :]
            m.d.comb += port.eq(bits.as_signed() if value.shape().signed else bits)
        return m
