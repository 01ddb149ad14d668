"""What every step rule has: its ports, and the rounding and limiting that end it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth import Cat, Module, Mux, Value, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.build import Array
from ...design.structure import Structure
from .. import signatures
from ..errors import Error
from ..fixed import lookup, magnitude, round_to_symmetric, wire
from ..multiplier import Multiplier
from ..stages import Stages, registered
from ..words import any_of, joined, named_parts, suffixes, word
from .logarithm import MANTISSAS

_MULTIPLYING = ("operands", "multiply")


class Neighbours(NamedTuple):
    """The parts of a core to which a step may listen."""

    inputs: Any
    array: Any
    error: Error
    mode: Any


class Step(wiring.Component):
    """`mu_e` follows `error` by `latency` clocks. With it, `clipped` pulses if it was limited in a
    sample that adapts.

    `mode` comes at the sample's start, and waits here while that sample is in the `upstream`
    stages.
    """

    def __init__(self, structure: Structure, array: Array, error: Error) -> None:
        self.structure, self.array = structure, array
        self.upstream = error.upstream + error.stages + error.learning_stages
        self.stages = registered(array, structure.step.stages)
        self.latency = len(self.stages)
        super().__init__(self.ports(error))

    def ports(self, error: Error) -> dict[str, Any]:
        return {
            "mode": In(signatures.only(signatures.mode(self.structure), "mu", "adapt")),
            "error": In(signatures.only(error.for_step.signature, "valid", "e")),
            "mu_e": Out(
                signatures.strobed(word(self.structure.formats.gain_lms, self.structure.parts))
            ),
            "clipped": Out(1),
        }

    def join(self, m: Module, neighbours: Neighbours) -> Any:
        """Connects the ports that only this rule has. Returns the result that the core shows."""
        return neighbours.error.result

    def multiply(
        self,
        m: Module,
        stages: Stages,
        e: Value,
        ratio: Value,
        down: int,
        silent: Value,
        most: int | None = None,
    ) -> None:
        """The last stages, if they start from a logarithm: μ·e is e × a mantissa from a table,
        shifted up by the ratio's octaves and `down`. If the ratio is never above `most`, the
        shifter can be shorter."""
        sample_bits, bits = self.structure.formats.sample.bits, self.structure.formats.gain_lms.bits
        # Past these shifts every product rounds to zero, or saturates.
        lowest, highest = sample_bits + 8, -bits
        shift = wire(m, "shift_down", down - ratio[5:].as_signed())
        if most is not None and highest <= down - most // 32 < lowest:
            highest, shift_up = down - most // 32, lowest - shift
        else:
            shift_up = Mux(shift < highest, lowest - highest, lowest - shift)
        shift_up = Mux(shift > lowest, 0, shift_up)
        shift_up = wire(m, "shift_up", shift_up, unsigned((lowest - highest).bit_length()))
        shift_up = stages.end("shift", shift_up, *_MULTIPLYING)

        mantissa, products = Mux(silent, 0, lookup(MANTISSAS, ratio[:5], 7)), []
        for suffix, part in named_parts(e, self.structure.parts):
            multiplier = Multiplier(sample_bits, 8, registered(self.array, _MULTIPLYING))
            m.submodules[f"multiplier{suffix}"] = multiplier
            m.d.comb += [multiplier.a.eq(part), multiplier.b.eq(mantissa)]
            like = signed(len(multiplier.product) + lowest - highest)
            scaled = wire(m, f"shifted{suffix}", multiplier.product << shift_up, like)
            scaled, kept = stages.settle(f"scaled{suffix}", scaled), lowest + bits + 1
            if len(scaled) > kept + 2:
                # Two bits stand for all past the range of μ·e, to shorten the rounding's carry.
                beyond = magnitude(scaled[kept - 1 :]).any()
                narrowed = Cat(scaled[:kept], scaled[-1] ^ beyond, scaled[-1])
                scaled = wire(m, f"narrowed{suffix}", narrowed.as_signed())
            products.append(scaled)
        self.limit(m, stages, products, lowest)

    def limit(self, m: Module, stages: Stages, products: Sequence[Value], shift: int) -> None:
        """The last stage: each part of μ·e is its product / 2^shift, rounded, within ± the top
        code."""
        bits, names = self.structure.formats.gain_lms.bits, self.structure.step.stages
        named = zip(suffixes(len(products)), products, strict=True)
        mu_e, clipped = zip(
            *(round_to_symmetric(m, *each, shift, bits) for each in named), strict=True
        )
        adapts = stages.carry("adapt", self.mode.adapt, *self.upstream, *names)
        at_rail = stages.end("at_rail", any_of(clipped), "limit")
        m.d.comb += [
            self.mu_e.valid.eq(stages.valid("valid", self.error.valid, *names)),
            self.mu_e.value.eq(stages.end("mu_e", joined(mu_e), "limit")),
            self.clipped.eq(self.mu_e.valid & adapts & at_rail),
        ]
