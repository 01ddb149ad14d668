"""A folded array in which each tap has a foreground weight beside the one that adapts."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out, Signature

from ...design.build import Build, LaneStage
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, shape
from ..roles import Role, add_block
from ..tap import WeightAdder
from .folded import Folded, Pass
from .lane import MULTIPLIER_STAGES, Lane


def foreground_signature(structure: Structure) -> Signature:
    """`save` and `restore` hold from a sample's μ·e until the next sample's sum."""
    total = signatures.strobed(shape(structure.formats.total))
    return Signature({"sum": Out(total), "save": In(1), "restore": In(1)})


class TwoPathLane(Lane):
    """Fig. 1 with RAMs for many taps, each of which also filters with a foreground weight.

    Where an update is due, `save` copies the weight to the foreground first, and `restore` copies
    it back in place of the update. A load or restart sets both.
    """

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        copying = {"save": Out(1), "restore": Out(1)}
        return Signature({**super().shared(structure, build).members, **copying})

    @classmethod
    def ports(cls, structure: Structure, build: Build) -> dict[str, Any]:
        weight = {"foreground_weight": Out(shape(structure.formats.weight))}
        return super().ports(structure, build) | {
            "foreground_term": Out(shape(structure.formats.term)),
            **(weight if build.weight_access else {}),
        }

    def take_update(
        self, m: Module, adder: WeightAdder, due: Value, x: Value, w: Signal, old_w: Value
    ) -> list[Signal]:
        formats, foreground = self.formats, self.weight_register("foreground_register")
        old_foreground = self.store(
            m, "foreground_ram", Role.WEIGHT_RAM, foreground, LaneStage.READ_WEIGHT
        ).as_signed()
        super().take_update(m, adder, due, x, w, old_w)
        m.d.sync += foreground.eq(Mux(due & self.save, old_w, old_foreground))
        with m.If(due & self.restore):
            m.d.comb += self.refused.eq(0)
            m.d.sync += w.eq(old_foreground)

        multiplier = self.filter_multiplier(MULTIPLIER_STAGES)
        add_block(m, Role.FILTER_MULTIPLIER, multiplier, "foreground_filter_multiplier")
        term = drop_bits(multiplier.product, formats.product.bits - formats.term.bits)
        m.d.comb += [
            multiplier.a.eq(drop_bits(foreground, formats.guard_bits)),
            multiplier.b.eq(x),
            self.foreground_term.eq(term),
        ]
        if self.build.weight_access:
            m.d.comb += self.foreground_weight.eq(foreground)
        return [w, foreground]


class TwoPathFolded(Folded):
    """The lanes, with an adder tree and an accumulator for each of their two sets of weights."""

    section = TwoPathLane

    def ports(self) -> dict[str, Any]:
        ports = super().ports() | {"foreground": Out(foreground_signature(self.structure))}
        return ports | ({"read_foreground": In(1)} if self.build.weight_access else {})

    def shared_inputs(self, m: Module, run: Pass) -> Any:
        shared, foreground = super().shared_inputs(m, run), self.foreground
        m.d.comb += [shared.save.eq(foreground.save), shared.restore.eq(foreground.restore)]
        return shared

    def sum_up(self, m: Module, run: Pass, lanes: Sequence[Any]) -> None:
        super().sum_up(m, run, lanes)
        terms = [lane.foreground_term for lane in lanes]
        self.sum_terms(m, run, "foreground", terms, self.foreground.sum)

    def weight_read(self, lane: Any) -> Value:
        return Mux(self.read_foreground, lane.foreground_weight, lane.weight)
