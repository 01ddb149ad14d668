"""A parallel core whose taps load and read their weights through one mux a bit.

A load needs a mux before each weight register. Here those muxes are also a binary tree:

    new_w ───────────────┐
    child's next_weight ─┤
                    OR ──┴─ mux ─▶ next_weight ─▶ the weight register, and the parent
    child's next_weight ─┘

In a load the value enters at the leaves, passes every mux, and one register takes it. In a read
zeros enter, and one tap puts its adder's sum in their place. μ·e is zero during both, so that sum
is the weight itself. On an FPGA the OR and the mux share a LUT, and reads then cost next to none.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from ...design.build import Build
from ...design.structure import Structure
from ..fixed import kept, wire
from ..stages import Stages, valid_pipeline
from ..tap import WeightAdder
from ..words import joined, split
from .parallel import Parallel, ParallelTap


class LinkedTap(ParallelTap):
    """One tap: Fig. 1 with its weight register and its stage of the delay line.

    `advance` marks the clock of each sample, and `term` follows `x_in` in that clock. `mu_e`,
    `adapt` and `leak` are that sample's own, and are zero in a `load` or a `read`. `next_weight` is
    the weight adder's sum while the tap adapts or is read, and otherwise `load_weight`.
    """

    @classmethod
    def ports(cls, structure: Structure, build: Build) -> dict[str, Any]:
        ports = super().ports(structure, build)
        word = ports["weight"].shape
        if not structure.step.needs_magnitudes:
            del ports["weight"]
        return ports | {"read": ports["load"], "load_weight": In(word), "next_weight": Out(word)}

    def write_weights(
        self, m: Module, registers: Sequence[Signal], adders: Sequence[WeightAdder]
    ) -> list[Value]:
        passing, nexts, taken = split(self.load_weight, self.parts), [], []
        for part, (suffix, w, adder) in enumerate(
            zip(self.suffixes, registers, adders, strict=True)
        ):
            own = kept(m, f"own_sum{suffix}", self.adapt | self.read[part])
            nexts.append(kept(m, f"next_w{suffix}", Mux(own, adder.new_w, passing[part])))
            wanted = kept(m, f"write{suffix}", self.adapt | self.load[part])
            taken.append(kept(m, f"take{suffix}", wanted & ~adder.overflow))
            with m.If(taken[part]):
                m.d.sync += w.eq(nexts[part])
        m.d.comb += [self.next_weight.eq(joined(nexts)), self.taken.eq(Cat(taken))]
        self.restart_weights(m, registers)
        return list(registers)


class Linked(Parallel):
    """The taps, chained into delay lines, with their adder tree. Their load muxes form a tree of
    their own, which carries a weight in for a load and out for a read."""

    section = LinkedTap

    def due_update(self, m: Module) -> dict[str, Value]:
        accessing = wire(m, "accessing", self.event.load | self.event.read)
        update = super().due_update(m)
        return update | {
            name: Mux(accessing, 0, update[name]) for name in update if name != "adapt"
        }

    def access_weights(self, m: Module, stages: Stages, taps: Sequence[Any]) -> Value:
        event, parts = self.event, self.structure.parts
        # Two short decoders, as in a RAM, leave each weight a single gate.
        low = len(event.address) // 2
        rows = range(((len(taps) * parts - 1) >> low) + 1)
        in_row = [kept(m, f"row_{n}", event.address[low:] == n) for n in rows]
        in_column = [kept(m, f"column_{n}", event.address[:low] == n) for n in range(1 << low)]

        entering = joined([wire(m, "loaded", Mux(event.load, event.wdata, 0))] * parts)
        for index, tap in enumerate(taps):
            children = [child.next_weight for child in taps[2 * index + 1 : 2 * index + 3]]
            m.d.comb += tap.load_weight.eq(reduce(or_, children or [entering]))
            for part in range(parts):
                row, column = divmod(index * parts + part, 1 << low)
                addressed = in_row[row] & in_column[column]
                m.d.comb += [
                    tap.load[part].eq(event.load & addressed),
                    tap.read[part].eq(event.read & addressed),
                ]
        with m.If(event.read):
            m.d.sync += event.rdata.eq(reduce(or_, split(taps[0].next_weight, parts)))
        return valid_pipeline(m, "read", event.read, ["answer"])[-1]
