"""The carrier loop, and the turn of a sample by its phase."""

import math
from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.build import Array
from ...design.receiver import Carrier
from ...design.structure import Structure
from .. import signatures
from ..complex_product import three_products
from ..fixed import drop_bits, flip, kept, lookup, overflows, round_half_up, wire
from ..multiplier import Multiplier
from ..sample_queue import sample_queue
from ..stages import Stages, delayed, registered
from ..words import split, suffixes, word


class CarrierLoop(wiring.Component):
    """A second-order loop. A sample's `phasor` comes two stages after its `start`.

    Its `result` comes back later. While that is `acquiring`, only corners count, each against its
    quadrant's diagonal. Otherwise every symbol does, against its `target`.
    """

    def __init__(self, structure: Structure, array: Array) -> None:
        assert structure.carrier
        self._rule, self._array = structure.carrier, array
        sample = signatures.sample_word(structure)
        blind = {"y": sample, "acquiring": 1, "corner": 1} if structure.blind else {}
        super().__init__(
            {
                "start": In(1),
                "phasor": Out(word(Carrier.phasor, 2)),
                "result": In(signatures.outputs(valid=1, e=sample, target=sample, **blind)),
                "restart": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, rule = Module(), self._rule
        stages, (detect, integrate) = Stages(m, self._array), rule.loop_stages
        error = stages.end("error", self._detect(m), detect)
        frequency = Signal(signed(rule.frequency_bits))
        phase = Signal(rule.phase_bits)
        push, change = (drop_bits(error, -shift) for shift in vars(rule.tracking).values())
        if "acquiring" in self.result.signature.members:
            acquiring = stages.carry("acquiring", self.result.acquiring, detect)
            bold = [drop_bits(error, -shift) for shift in vars(rule.acquiring).values()]
            leaked = kept(m, "leaked", bold[1] - drop_bits(frequency, rule.leak_shift))
            push, change = Mux(acquiring, bold[0], push), Mux(acquiring, leaked, change)
        detected = stages.valid("valid", self.result.valid, detect)
        wanted = wire(m, "wanted_frequency", frequency + change)
        with m.If(detected & ~overflows(wanted, len(frequency))):
            m.d.sync += frequency.eq(wanted)

        advance = stages.end("advance", wire(m, "turn", frequency + push, phase.shape()), integrate)
        next_phase = wire(m, "next_phase", phase + advance, phase.shape())
        integrated = stages.valid("valid", detected, integrate)
        with m.If(integrated):
            m.d.sync += phase.eq(next_phase)
        known = Signal(rule.lag)
        with m.If(self.start):
            m.d.sync += known.eq(Cat(1, known))
        with m.If(self.restart):
            m.d.sync += [frequency.eq(0), phase.eq(0), known.eq(0)]

        step = sample_queue(m, next_phase[-rule.table_bits :], integrated, self.start, rule.lag)
        step = wire(m, "step", Mux(known[-1], step, 0))
        if self._array.registered:
            step = delayed(m, "step_after_round", step, enable=self.start)
        m.d.comb += self.phasor.eq(stages.end("phasor", self._phasor(m, step), rule.stages[0]))
        return m

    def _detect(self, m: Module) -> Value:
        """The sine of the phase error, times the sum of the symbol's sizes on both axes."""
        result = self.result
        (e_i, e_q), (i, q) = split(result.e, 2), split(result.target, 2)
        tracked = wire(m, "tracked", flip(e_i, q[-1]) - flip(e_q, i[-1]))
        if "acquiring" not in result.signature.members:
            return tracked
        i, q = split(result.y, 2)
        off_diagonal = wire(m, "off_diagonal", flip(q, i[-1]) - flip(i, q[-1]))
        return Mux(result.acquiring, Mux(result.corner, off_diagonal, 0), tracked)

    def _phasor(self, m: Module, step: Value) -> Value:
        """The steps lie between the axes, so one quadrant's sines serve for all."""
        bits, count = Carrier.phasor.bits, 1 << len(step) - 2
        angles = (math.pi / 2 * (n + 1 / 2) / count for n in range(count))
        sines = [round(Carrier.phasor.max * math.sin(angle)) for angle in angles]
        place = wire(m, "place", step[:-2] ^ step[-2].replicate(len(step) - 2))
        parts = []
        for name, at, negative in (("cos", ~place, step[-1] ^ step[-2]), ("sin", place, step[-1])):
            size = wire(m, f"{name}_size", lookup(sines, wire(m, f"{name}_at", at), bits))
            parts.append(wire(m, name, flip(size.as_signed(), negative) + negative, signed(bits)))
        return Cat(parts)


def turned(
    m: Module,
    array: Array,
    name: str,
    value: Value,
    phasor: Value,
    names: Sequence[str],
    *,
    back: bool,
) -> list[Value]:
    """The parts of `value` × the phasor, or its conjugate to turn it `back`. They are rounded, and
    in the last of the stages `names`."""
    stages, (pre_add, turn, combine, _) = Stages(m, array), names

    def add_multiplier(suffix: str, a_bits: int, b_bits: int) -> Multiplier:
        multiplier = Multiplier(a_bits, b_bits, registered(array, (turn,)))
        m.submodules[f"{name}_multiplier{suffix}"] = multiplier
        return multiplier

    def after_pre_add(operand: str, value: Value) -> Value:
        return stages.end(operand, value, pre_add)

    factors = split(phasor, 2), split(value, 2)
    exact = three_products(m, name, *factors, add_multiplier, after_pre_add, conjugate=back)
    dropped = Carrier.phasor.fraction - 1
    return [
        round_half_up(
            m,
            f"{name}_plus_half{s}",
            stages.end(f"{name}_halves{s}", drop_bits(v, dropped), combine),
            1,
        )
        for s, v in zip(suffixes(2), exact, strict=True)
    ]
