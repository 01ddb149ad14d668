"""From the input stream to a beat's x, d and pins."""

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ..design.build import INPUT_STAGES, Array
from ..design.interface import Interface
from ..design.structure import Structure
from . import signatures
from .dc_blocker import DcBlocker
from .delay import SampleDelay
from .fixed import shape
from .roles import Role, add_block
from .stages import delayed, valid_pipeline
from .words import joined


class InputStage(wiring.Component):
    """Registers each beat on `accept`, and delays its x and its d by whole samples.

    The outputs describe that beat from its start until the next one's.
    """

    latency = len(INPUT_STAGES)

    def __init__(
        self, structure: Structure, interface: Interface, array: Array, reference: Signature
    ) -> None:
        self._structure, self._interface, self._array = structure, interface, array
        self._pins = [pin.name for pin in interface.pins if pin.name in reference.members]
        self.outer = interface.named("s_axis_tdata", "s_axis_tlast", *self._pins)
        super().__init__(
            {
                "accept": In(1),
                **signatures.members(self.outer),
                "samples": Out(signatures.samples(structure, array.samples_per_beat)),
                "reference": Out(reference),
                **signatures.earlier("reference", Out(reference), array.samples_per_beat),
                "last": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, parts, references = (
            Module(),
            self._structure.parts,
            signatures.in_beat(self, "reference"),
        )
        codes = self._delayed(m, self._blocked(m))
        words = iter([joined(codes[n : n + parts]) for n in range(0, len(codes), parts)])
        each = len(self.samples.x) // len(references)
        for sample, reference in enumerate(references):
            for port in (*self.samples.x[sample * each :][:each], reference.d):
                m.d.comb += port.eq(next(words))

        def sampled(name: str, pin: Signal) -> Value:
            return delayed(m, f"{name}_after_input", pin, enable=self.accept)

        m.d.comb += [
            self.samples.start.eq(valid_pipeline(m, "valid", self.accept, INPUT_STAGES)[-1]),
            self.last.eq(sampled("last", self.s_axis_tlast)),
        ]
        for name in self._pins:
            pin = sampled(name, getattr(self, name))
            m.d.comb += [getattr(reference, name).eq(pin) for reference in references]
        return m

    def _blocked(self, m: Module) -> list[Value]:
        """The stream's fields, through their DC blockers if there are any."""
        structure, names, lines = self._structure, self._interface.fields_in, self._structure.lines
        bits = self._interface.field_bits
        fields = [self.s_axis_tdata.word_select(place, bits) for place in range(len(names))]
        if structure.dc_shift is None:
            return fields
        signals = lines.inputs * lines.parts
        groups = [range(first, lines.columns, signals) for first in range(signals)]
        groups += [range(place, place + 1) for place in range(lines.columns, len(fields))]
        for places in groups:
            blocker = DcBlocker(shape(structure.formats.sample), structure.dc_shift, len(places))
            add_block(m, Role.DC_BLOCKER, blocker, f"{names[places[0]]}_dc_blocker")
            m.d.comb += blocker.advance.eq(self.accept)
            for place, i, o in zip(places, blocker.i, blocker.o, strict=True):
                m.d.comb += i.eq(fields[place])
                fields[place] = o
        return fields

    def _delayed(self, m: Module, fields: list[Value]) -> list[Value]:
        """A delay of part of a beat takes each sample from another place in an earlier one."""
        structure, per_beat, codes = self._structure, self._array.samples_per_beat, []
        each = len(fields) // per_beat
        for place, name in enumerate(self._interface.fields_in):
            sample, column = divmod(place, each)
            late = (
                structure.lines.delay if column < structure.lines.columns else structure.error.delay
            )
            beats, source = divmod(sample - late, per_beat)
            delay = SampleDelay(shape(structure.formats.sample), -beats, self._array.ram_style)
            add_block(m, Role.DELAY_LINE, delay, f"{name}_delay")
            m.d.comb += [delay.advance.eq(self.accept), delay.i.eq(fields[source * each + column])]
            codes.append(delay.o)
        return codes
