"""What a tap and a folded core's lane both put around Fig. 1: ports, blocks and the leak."""

from collections.abc import Sequence
from typing import Any, ClassVar

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out, Signature

from ...design.build import Build
from ...design.formats import Formats
from ...design.structure import Structure
from .. import signatures
from ..fixed import add_with_carry, drop_bits, shape, wire
from ..multiplier import Multiplier, SignMultiplier
from ..numbers import arithmetic
from ..roles import Role, add_block
from ..stages import StageNames, delayed
from ..tap import Tap, WeightAdder
from ..updates import make_muxes
from ..updates.second_line import has_second_line, line_format
from ..words import joined, named_parts, split, suffixes, word
from .skipping import Skipping, make_skipping


class RegisteredWeightAdder(WeightAdder):
    """The weight adder: w plus the update, which is rounded a stage ahead."""

    def __init__(self, formats: Formats, update_bits: int, shift: int, gated: bool) -> None:
        self._gated = gated
        super().__init__(formats, update_bits, shift, **({"advance": In(1)} if gated else {}))

    def rounded(self, m: Module) -> tuple[Value, Value]:
        change, round_up = super().rounded(m)
        enable = self.advance if self._gated else None
        if self._shift > 0:
            change = delayed(m, "change_after_round", change, enable=enable)
        else:
            # Yosys would pack a second register of the whole product into an iCE40 DSP block,
            # and then lose the block.
            low = delayed(m, "change_after_round", change[:-1], enable=enable)
            sign = delayed(m, "sign_after_round", change[-1], enable=enable)
            change = Cat(low, sign).as_signed()
        return change, delayed(m, "round_up_after_round", round_up, enable=enable)


class Section(Tap):
    """A tap section. Every section of an array gets the `shared` inputs alike.

    `restart` wins over `load`, and `load` over `adapt`. An update that would take the weight out
    of range is `refused`: the register's enable does that for less logic than a clamp.
    """

    multiplier_stages: ClassVar[StageNames] = ()
    """With any, the weight adder has one too."""

    def __init__(self, structure: Structure, build: Build) -> None:
        self.structure, self.build, self.formats = structure, build, structure.formats
        self.parts, self.arithmetic = structure.parts, arithmetic(structure)
        self.suffixes = suffixes(self.parts)
        super().__init__(self.ports(structure, build))

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        return Signature(
            {
                **({"revert_to_lms": Out(1)} if structure.update.proportionate else {}),
                "mu_e": Out(word(structure.formats.gain_lms, structure.parts)),
                **make_skipping(structure.formats, build).shared,
                "adapt": Out(1),
                **signatures.leak(structure),
                "restart": Out(1),
            }
        )

    @classmethod
    def ports(cls, structure: Structure, build: Build) -> dict[str, Any]:
        formats, parts = structure.formats, structure.parts
        sample, weight = word(formats.sample, parts), word(formats.weight, parts)
        second = word(line_format(structure), parts)
        second_line = {"second_in": In(second), "second_out": Out(second)}
        load = {"load": In(parts), "load_weight": In(shape(formats.weight))}
        shows_weight = build.weight_access or structure.step.needs_magnitudes
        return {
            **cls.shared(structure, build).flip().members,
            "x_in": In(sample),
            "x_out": Out(sample),
            **(second_line if has_second_line(structure, build.array) else {}),
            "term": Out(word(formats.term, parts)),
            "refused": Out(1),
            **({"initial_weight": In(weight)} if any(structure.forward_weights) else {}),
            **(load if build.weight_access else {}),
            **({"weight": Out(weight)} if shows_weight else {}),
        }

    # The blocks, as the arithmetic asks for them

    @property
    def filter_gate(self) -> Value | None:
        """If there is one, only clocks on which it is high count in the filter multipliers."""
        return None

    @property
    def update_gate(self) -> Value | None:
        return None

    def add_filter_multiplier(
        self, m: Module, suffix: str, a_bits: int, b_bits: int, *, holds: bool = True
    ) -> Any:
        """One that `holds` keeps its product between samples, for the update."""
        role, gate = Role.FILTER_MULTIPLIER, self.filter_gate if holds else None
        multiplier = Multiplier(a_bits, b_bits, self.multiplier_stages, gate is not None)
        return _gated(m, add_block(m, role, multiplier, role + suffix), gate)

    def add_update_multiplier(self, m: Module, suffix: str, a_bits: int, b_bits: int) -> Any:
        role, gate = Role.UPDATE_MULTIPLIER, self.update_gate
        timing = self.multiplier_stages, gate is not None
        if isinstance(skipping := make_skipping(self.formats, self.build), Skipping):
            return _gated(m, skipping.add_multiplier(m, self, *timing), gate)
        kind = update_multiplier(self.structure)
        return _gated(m, add_block(m, role, kind(a_bits, b_bits, *timing), role + suffix), gate)

    def add_muxes(self, m: Module, suffix: str) -> Any:
        return add_block(m, Role.MUXES, self.make_muxes(), Role.MUXES + suffix)

    def make_muxes(self) -> Any:
        return make_muxes(self.structure)

    def add_weight_adders(self, m: Module) -> list[WeightAdder]:
        formats, role, gate, adders = self.formats, Role.WEIGHT_ADDER, self.update_gate, []
        bits = formats.regressor_lms.bits + formats.gain_lms.bits + self.parts - 1
        fraction = update_multiplier(self.structure).fraction_bits
        update = formats, bits + fraction, formats.update_shift + fraction
        for suffix in self.suffixes:
            adder = (
                RegisteredWeightAdder(*update, gate is not None)
                if self.multiplier_stages
                else WeightAdder(*update)
            )
            adders.append(_gated(m, add_block(m, role, adder, role + suffix), gate))
        return adders

    def filter_stage(self, m: Module, stage: str, name: str, value: Value) -> Value:
        """`value` at the end of a stage that only a complex product has."""
        return value

    def update_stage(self, m: Module, stage: str, name: str, value: Value) -> Value:
        return value

    # The weights, each a list of its parts

    def weight_in_use(self, m: Module, w: Sequence[Value]) -> list[Value]:
        """`w` under the name `weight`, which is a port only where the array reads it."""
        if "weight" not in self.signature.members:
            return split(wire(m, "weight", joined(w)), self.parts)
        m.d.comb += self.weight.eq(joined(w))
        return split(self.weight, self.parts)

    def after_leak(self, m: Module, weight: Value) -> list[Value]:
        return [self._leaked(m, suffix, w) for suffix, w in named_parts(weight, self.parts)]

    def _leaked(self, m: Module, suffix: str, w: Value) -> Value:
        if not (leak := self.structure.schedule.leak):
            return w
        whole = wire(m, f"leak_codes{suffix}", Mux(self.leak.any(), drop_bits(w, leak.shift), 0))
        if not leak.rounding_bits:
            return wire(m, f"after_leak{suffix}", w - whole, w.shape())
        # Filled to the port's range, so that no turn selects a bit that is not there.
        spare = (1 << leak.turn_bits) - 2 - leak.rounding_bits
        dropped = Cat(Const(0, 2), w[self.formats.guard_bits : leak.shift], Const(0, spare))
        dropped = wire(m, f"leak_fraction{suffix}", dropped)
        one_more = wire(m, f"leak_one_more{suffix}", dropped.bit_select(self.leak, 1))
        # w − whole − one_more, on one carry chain.
        rest = add_with_carry(m, f"leak_sum{suffix}", w, ~whole, ~one_more)
        return wire(m, f"after_leak{suffix}", rest, w.shape())

    def weight_registers(self, attrs: dict[str, Any]) -> list[Signal]:
        weight = shape(self.formats.weight)
        names = (f"weight_register{suffix}" for suffix in self.suffixes)
        return [Signal(weight, name=name, reset_less=True, attrs=attrs) for name in names]

    def replace_weights(self, m: Module, registers: Sequence[Signal]) -> None:
        """Loads and restarts. They come last, since the last assignment wins."""
        if self.build.weight_access:
            for load, w in zip(self.load, registers, strict=True):
                with m.If(load):
                    m.d.sync += w.eq(self.load_weight)
        self.restart_weights(m, registers)

    def restart_weights(self, m: Module, registers: Sequence[Signal]) -> None:
        preloaded = any(self.structure.forward_weights)
        for part, w in enumerate(registers):
            with m.If(self.restart):
                m.d.sync += w.eq(split(self.initial_weight, self.parts)[part] if preloaded else 0)


def update_multiplier(structure: Structure) -> type[Multiplier]:
    return SignMultiplier if structure.update.uses_signs else Multiplier


def _gated(m: Module, block: Any, gate: Value | None) -> Any:
    if gate is not None:
        m.d.comb += block.advance.eq(gate)
    return block
