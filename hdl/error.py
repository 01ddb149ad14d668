"""From the sum of the terms to y, the decision and e."""

from itertools import pairwise
from typing import Any

from amaranth import Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .delay import carried, stage
from .fixed import drop_bits, saturate, shape, wire


class Error(wiring.Component):
    """The outputs follow `total`, `d` and `train` by `latency` clocks."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._registered = design.architecture != "parallel"
        self.latency = (2 + bool(design.slicer_levels)) * self._registered
        sample = shape(design.formats.sample)
        super().__init__(
            {
                "total": In(shape(design.formats.total)),
                "d": In(sample),
                "train": In(1),
                "y": Out(sample),
                "e": Out(sample),
                "decision": Out(sample),
                "y_clipped": Out(1),
                "e_clipped": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, formats, registered = self._design, self._design.formats, self._registered
        slices = bool(design.slicer_levels)

        halves = drop_bits(self.total, formats.term.fraction - formats.sample.fraction - 1)
        rounded = drop_bits(wire(m, "plus_half", halves + 1), 1)
        y, y_clipped = saturate(m, "y", rounded, design.sample_bits)
        y, reference = stage(m, "y_held", y, registered), carried(m, design, "d_held", self.d)
        if slices:
            decision = self._slice(m, y)
            reference = Mux(carried(m, design, "train_held", self.train), reference, decision)
            reference = stage(m, "reference", reference, registered)
            y = carried(m, design, "y_sliced", y)
            m.d.comb += self.decision.eq(carried(m, design, "decision_held", decision, 2))
        e, e_clipped = saturate(m, "e", wire(m, "difference", reference - y), design.sample_bits)
        m.d.comb += [
            self.y.eq(carried(m, design, "y_late", y)),
            self.e.eq(stage(m, "e_held", e, registered)),
            self.y_clipped.eq(carried(m, design, "y_was_clipped", y_clipped, 2 + slices)),
            self.e_clipped.eq(carried(m, design, "e_was_clipped", e_clipped)),
        ]
        return m

    def _slice(self, m: Module, y: Value) -> Value:
        """The nearest level; a tie goes to the higher one."""
        levels = self._design.slicer_codes
        nearest: Value = Const(levels[0], y.shape())
        for index, (lower, upper) in enumerate(pairwise(levels), 1):
            threshold = Const(-(-(lower + upper) // 2), y.shape())
            level = Const(upper, y.shape())
            nearest = wire(m, f"nearest_{index}", Mux(y >= threshold, level, nearest))
        return nearest
