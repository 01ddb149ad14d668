"""The error of an equaliser, which follows its own decisions once it is trained."""

from itertools import pairwise

from amaranth import Const, Module, Mux, Value

from ...design import structure as kinds
from ..fixed import wire
from ..stages import Stages
from .base import Error


class Sliced(Error):
    """Rounds the sum to y, and forms e against d or, while `train` is low, the nearest level."""

    pins = ("train",)
    decisions = ("decision",)

    def target(self, m: Module, stages: Stages, y: Value, d: Value) -> Value:
        assert isinstance(self.structure.error, kinds.Sliced)
        decision = _nearest(m, y, self.structure.error.levels)
        m.d.comb += self.result.decision.eq(stages.carry("decision", decision, "slice", "subtract"))
        train = stages.carry("train", self.reference.train, *self.upstream, "round")
        return stages.end("target", Mux(train, d, decision), "slice")


def _nearest(m: Module, y: Value, levels: tuple[int, ...]) -> Value:
    """A tie goes to the higher level."""
    nearest: Value = Const(levels[0], y.shape())
    for index, (lower, upper) in enumerate(pairwise(levels), 1):
        threshold = Const(-(-(lower + upper) // 2), y.shape())
        nearest = wire(m, f"nearest_{index}", Mux(y >= threshold, Const(upper, y.shape()), nearest))
    return nearest
