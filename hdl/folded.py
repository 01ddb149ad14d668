"""Taps time-shared over a few lanes: the folded datapath."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ..design import Design
from ..design.build import tree_stages
from . import skip
from .adder_tree import add_tree
from .datapath import Datapath, TapFactory
from .delay import delayed, strobes
from .fixed import drop_bits, lookup, magnitude, wire
from .lane import FILTER, TERM, UPDATE, Lane


class FoldedDatapath(Datapath):
    """Lane k holds the taps from k × `taps_per_lane`. A sample or a restart is one pass over all
    slots, and a read or load a pass over one. Sums hold until the next `start`."""

    def __init__(self, design: Design, make_tap: TapFactory = Lane) -> None:
        super().__init__(design)
        self._make_tap = make_tap
        self._depth = design.timing.taps_per_lane
        tree = len(tree_stages(design.timing.lanes))
        self.latency = self._depth + TERM + tree + 1
        self.restart_clocks = self._depth + FILTER

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self._design
        lanes = [self._make_tap(design) for _ in range(design.timing.lanes)]
        slot = Signal.like(lanes[0].slot[0], name="slot_0")
        running, filtering, restarting, flushing, loading = (
            Signal(name=name)
            for name in ("running", "filtering", "restarting", "flushing", "loading")
        )
        valid = strobes(m, "valid", running, TERM)
        slots: list[Value] = [slot]
        for stage in range(1, TERM + 1):
            slots.append(delayed(m, f"slot_{stage}", slots[-1]))

        hits, addressed_slot = self._locate(m)
        access = wire(m, "access", self.read | self.load)
        with m.If(running):
            m.d.sync += slot.eq(slot + 1)
            with m.If((slot == self._depth - 1) | ~(filtering | restarting)):
                m.d.sync += running.eq(0)
        with m.If(self.start | self.restart | access):
            m.d.sync += [
                running.eq(1),
                slot.eq(Mux(access, addressed_slot, 0)),
                filtering.eq(self.start),
                restarting.eq(self.restart),
                flushing.eq(self.flush),
                loading.eq(self.load),
            ]

        shared = {
            "valid": wire(m, "stage_valid", Cat(valid)),
            "filtering": filtering,
            "shifting": wire(m, "shifting", filtering | flushing),
            "restart": restarting,
            "revert_to_lms": self.lms_step,
            "load_weight": self.load_weight,
            "gain": delayed(m, "due_gain", self.gain, enable=self.gain_valid),
            "adapt": delayed(m, "due_adapt", self.adapt, enable=self.gain_valid),
            "leak": delayed(m, "due_leak", self.leak, enable=self.gain_valid),
        }
        if design.protect:
            shared |= {"save": self.save, "restore": self.restore}
        shared = skip.shared_inputs(m, design, shared)
        for index, lane in enumerate(lanes):
            m.submodules[f"tap_{index}"] = lane
            inputs = shared | {"load": loading & hits[index]}
            m.d.comb += [getattr(lane, p).eq(inputs[p]) for p in Lane.ports(design) if p in inputs]
            m.d.comb += [port.eq(value) for port, value in zip(lane.slot, slots, strict=True)]
            codes = design.initial_codes[index * self._depth :][: self._depth]
            codes += (0,) * (self._depth - len(codes))
            m.d.comb += lane.initial_weight.eq(lookup(codes, slots[UPDATE], len(lane.weight)))
            self._feed(m, lanes, index, slots[FILTER], flushing)

        self._sum(m, lanes, valid, filtering)
        ending = valid[FILTER] & ~valid[FILTER - 1] & ~filtering
        m.d.comb += [
            self.refused.eq(strobes(m, "refused", Cat(lane.refused for lane in lanes).any(), 1)[1]),
            self.event_done.eq(ending),
        ]
        if design.weight_access:
            with m.If(ending & ~restarting & ~loading):
                m.d.sync += self.read_weight.eq(0)
                for hit, lane in zip(hits, lanes, strict=True):
                    with m.If(hit):
                        m.d.sync += self.read_weight.eq(self._in_use(lane))
        return m

    def _in_use(self, lane: Any) -> Any:
        if self._design.protect:
            return Mux(self.protecting, lane.held_weight, lane.weight)
        return lane.weight

    def _locate(self, m: Module) -> tuple[list[Value], Value]:
        """Which lane holds `address`, and in which slot; comparisons stand in for a divider."""
        hits: list[Value] = []
        base: Value = Const(0)
        for first in range(0, self._design.total_taps, self._depth):
            end = min(first + self._depth, self._design.total_taps)
            above = self.address >= first if first else Const(1)
            below = self.address < end if end < 1 << len(self.address) else Const(1)
            hits.append(wire(m, f"lane_{len(hits)}_addressed", above & below))
            base = wire(m, f"base_{len(hits)}", Mux(hits[-1], first, base))
        # An address past the last tap settles slot 0, which does no harm.
        return hits, wire(m, "addressed_slot", Mux(Cat(hits).any(), self.address - base, 0))

    def _feed(
        self, m: Module, lanes: Sequence[Any], index: int, slot: Value, flushing: Value
    ) -> None:
        """Where a slot does not take its neighbour's sample: at the head of a lane or of a delay
        line, and past the last tap, where zeros keep the spare slots out of every sum."""
        design, lane, first = self._design, lanes[index], index * self._depth
        sources: dict[int, Any] = {0: lanes[index - 1].x_out} if index else {}
        for channel, x in enumerate([*self.x, 0]):
            if 0 <= channel * design.taps - first < self._depth:
                sources[channel * design.taps - first] = x
        for place, x in sources.items():
            with m.If(slot == place):
                m.d.comb += [lane.inject.eq(1), lane.x_in.eq(x)]
        with m.If(flushing):
            m.d.comb += [lane.inject.eq(1), lane.x_in.eq(0)]

    def _sum(
        self, m: Module, lanes: Sequence[Any], valid: Sequence[Value], filtering: Value
    ) -> None:
        def accumulate(name: str, total: Signal, values: list[Value], stage: int) -> Value:
            tree = add_tree(m, f"{name}_tree", values, registered=True)
            assert self.latency == self._depth + TERM + tree.latency + 1
            adding = strobes(m, f"{name}_valid", valid[stage] & filtering, tree.latency + 1)
            with m.If(adding[-2]):
                m.d.sync += total.eq(total + tree.total)
            with m.If(self.start):
                m.d.sync += total.eq(0)
            return adding[-1] & ~adding[-2]

        terms = [lane.term for lane in lanes]
        m.d.comb += self.done.eq(accumulate("adder", self.total, terms, TERM))
        if self._design.protect:
            accumulate("held", self.held_total, [lane.held_term for lane in lanes], TERM)
        if self._needs_sums:
            weights = [drop_bits(lane.weight, self._design.guard_bits) for lane in lanes]
            accumulate("weight", self.weight_sum, list(map(magnitude, weights)), FILTER)
            accumulate("term", self.term_sum, list(map(magnitude, terms)), TERM)
