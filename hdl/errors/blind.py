"""A blind start: the constant-modulus error, and the detector that tells when the eye is open."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.build import Array
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, kept, magnitude, round_half_up, saturate, wire
from ..multiplier import Multiplier
from ..stages import Stages, registered
from ..words import limited, named_parts, split


class BlindError(wiring.Component):
    """`error` is y × (modulus − |y|²) while `acquiring`, and otherwise e.

    It follows the inputs by the rule's stages. `corner`, which says that y is one of the
    constellation's, follows them by the first two.
    """

    def __init__(self, structure: Structure, array: Array) -> None:
        assert structure.blind
        self._rule, self._parts, self._array = structure.blind, structure.parts, array
        sample = signatures.sample_word(structure)
        ports = {"y": In(sample), "e": In(sample), "acquiring": In(1), "error": Out(sample)}
        super().__init__(ports | ({"corner": Out(1)} if structure.carrier else {}))

    def elaborate(self, platform: Any) -> Module:
        m, rule = Module(), self._rule
        stages, (square, disperse, weigh, choose) = Stages(m, self._array), rule.stages
        first, *others = (
            drop_bits(self._times(m, f"squarer{suffix}", y, y, square), rule.power_shift)
            for suffix, y in named_parts(self.y, self._parts)
        )
        power = kept(m, "power", sum(others, first))
        spread = wire(m, "spread", Const(rule.modulus, signed(rule.dispersion_bits)) - power)
        dispersion, _ = saturate(m, "dispersion", spread, rule.dispersion_bits)
        dispersion = stages.end("dispersion", dispersion, disperse)
        if "corner" in self.signature.members:
            m.d.comb += self.corner.eq(dispersion <= rule.modulus - rule.corner)

        rounded = []
        for suffix, y in named_parts(stages.carry("y", self.y, square, disperse), self._parts):
            product = self._times(m, f"multiplier{suffix}", y, dispersion, weigh)
            rounded.append(round_half_up(m, f"plus_half{suffix}", product, rule.error_shift))
        error, _ = limited(m, "error", rounded, len(self.y) // self._parts)
        e = stages.carry("e", self.e, *rule.stages[:-1])
        acquiring = stages.carry("acquiring", self.acquiring, *rule.stages[:-1])
        m.d.comb += self.error.eq(stages.end("error", Mux(acquiring, error, e), choose))
        return m

    def _times(self, m: Module, name: str, a: Value, b: Value, stage: str) -> Value:
        multiplier = Multiplier(len(a), len(b), registered(self._array, (stage,)))
        m.submodules[name] = multiplier
        m.d.comb += [multiplier.a.eq(a), multiplier.b.eq(b)]
        return multiplier.product


class LockDetector(wiring.Component):
    """Averages the size of e, and says whether that shows an open eye.

    Each of its registers moves once a symbol, so stalls change nothing.
    """

    def __init__(self, structure: Structure) -> None:
        assert structure.blind
        self._rule, self._parts = structure.blind, structure.parts
        e = signatures.sample_word(structure)
        idle = {"idle": In(1)} if structure.idle else {}
        super().__init__({"valid": In(1), "e": In(e), **idle, "restart": In(1), "locked": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, rule = Module(), self._rule
        first, *others = (
            drop_bits(Cat(magnitude(part), 0).as_signed(), rule.dropped_bits)[:-1]
            for part in split(self.e, self._parts)
        )
        bits = len(self.e) // self._parts - 2 - rule.dropped_bits + self._parts
        size = Signal(bits, init=rule.closes)
        total = Signal(bits + rule.average_bits, init=rule.closes << rule.average_bits)
        mean = total[rule.average_bits :]
        entering = wire(m, "entering", sum(others, first))
        if "idle" in self.signature.members:
            # One pattern's error may be large with the eye open. Silence still loses lock.
            entering = Mux(self.idle & self.locked, entering[1:], entering)
        with m.If(self.valid):
            m.d.sync += [
                size.eq(entering),
                total.eq(total + kept(m, "gap", size - mean)),
                self.locked.eq(Mux(self.locked, mean < rule.closes, mean < rule.opens)),
            ]
        with m.If(self.restart):
            m.d.sync += [register.eq(register.init) for register in (size, total, self.locked)]
        return m
