"""The error of an equaliser, which follows its own decisions once it is trained."""

from collections.abc import Sequence
from itertools import pairwise

from amaranth import Const, Module, Mux, Value

from ...design import structure as kinds
from ...design.formats import low_zeros
from ..fixed import drop_bits, wire
from ..stages import Stages
from ..words import joined, named_parts
from .base import Error


class Sliced(Error):
    """Rounds the sum to y, and forms e against d or, while `train` is low, the nearest level."""

    pins = ("train",)
    decisions = ("decision",)
    last_stages = ("slice", "subtract")

    @property
    def rule(self) -> kinds.Sliced:
        assert isinstance(self.structure.error, kinds.Sliced)
        return self.structure.error

    def target(self, m: Module, stages: Stages, y: Value, d: Value) -> Value:
        levels, decisions = self.rule.levels, []
        for suffix, part in named_parts(y, self.structure.parts):
            codes = [Const(level, part.shape()) for level in levels]
            decisions.append(nearest(m, f"nearest{suffix}", part, levels, codes))
        decision = joined(decisions)
        m.d.comb += self.result.decision.eq(stages.carry("decision", decision, *self.last_stages))
        train = stages.carry("train", self.reference.train, *self.upstream, *self.y_stages)
        return stages.end("target", Mux(train, d, decision), "slice")


def nearest(m: Module, name: str, y: Value, levels: Sequence[int], codes: Sequence[Value]) -> Value:
    """The code of the level nearest to y. A tie goes to the higher level."""
    chosen = codes[0]
    for index, (lower, upper) in enumerate(pairwise(levels), 1):
        threshold = -(-(lower + upper) // 2)
        # Without its low zeros, a round threshold needs a LUT and no carry chain.
        zeros = low_zeros(threshold) if threshold else len(y) - 1
        top = drop_bits(y, zeros)
        above = top >= Const(threshold >> zeros, top.shape())
        chosen = wire(m, f"{name}_{index}", Mux(above, codes[index], chosen))
    return chosen
