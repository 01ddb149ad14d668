"""A tap section for every tap, and the whole loop in one clock."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.wiring import Out, Signature

from ...design.build import Build
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, magnitude, shape, wire
from ..roles import Role, add_block, attributes
from ..stages import StageNames, Stages, valid_pipeline
from ..tap import Blocks
from .adder_tree import add_tree
from .base import Array
from .section import Section
from .weight_reader import WeightReader


class ParallelTap(Section):
    """One tap: Fig. 1 with its weight register and its stage of the delay line.

    `advance` marks the clock of each sample, and `term` follows `x_in` in that clock. `mu_e`,
    `adapt` and `leak` are that sample's own. If updates come late, those three come a clock later,
    and `weight` and `term` have the update in that same clock.
    """

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        line = {"advance": Out(1), "flush": Out(1)}
        return Signature({**line, **super().shared(structure, build).members})

    def blocks(self, m: Module) -> Blocks:
        return self.add_blocks(m, stages=())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        blocks = self.blocks(m)
        adder, attrs = blocks.weight_adder, attributes(Role.WEIGHT_REGISTER)
        if any(self.structure.initial_weights):
            # A power-up value other than the initial weight would cost some FPGAs a LUT a bit.
            attrs["no_power_up_value"] = 1
        w = Signal(shape(self.formats.weight), name="weight_register", reset_less=True, attrs=attrs)
        takes = wire(m, "take_update", self.adapt & ~adder.overflow)
        in_use = self.weight_in_use(m, Mux(takes, adder.new_w, w) if self.build.updates_late else w)
        old_w = self.after_leak(m, wire(m, "old_weight", w))
        self.figure_1(m, blocks, x=self.x_in, w=in_use, old_w=old_w)

        attrs = attributes(Role.DELAY_LINE)
        x = Signal(self.x_in.shape(), name="x_delayed", reset_less=True, attrs=attrs)
        m.d.comb += [self.x_out.eq(x), self.refused.eq(self.adapt & adder.overflow)]
        with m.If(self.advance):
            m.d.sync += x.eq(self.x_in)
        with m.If(self.flush):
            m.d.sync += x.eq(0)
        with m.If(takes):
            m.d.sync += w.eq(adder.new_w)
        self.replace_weights(m, w)
        return m


class Parallel(Array):
    """The taps, chained into delay lines, with their adder tree."""

    section = ParallelTap

    def occupancy(self, m: Module, accept: Value, loop: StageNames) -> tuple[Value, Value | None]:
        return self.samples.start, None

    def due_update(self, m: Module) -> dict[str, Value]:
        """The `mu_e`, `adapt` and `leak` that the taps take now."""
        adapt = wire(m, "adapt_now", self.mu_e.valid & self.mode.adapt)
        leak = {"leak": self.mode.leak} if self.structure.schedule.leak else {}
        return {"mu_e": self.mu_e.value, "adapt": adapt, **leak}

    def fan_out(self, m: Module, shared: Any) -> Iterator[Any]:
        """The shared inputs as each tap in turn gets them."""
        return repeat(shared)

    def elaborate(self, platform: Any) -> Module:
        m, lines, kind = Module(), self.structure.lines, self.build.array
        stages = Stages(m, kind)
        strobes = {"flush": self.event.flush, "restart": self.event.restart}
        shared = self.share(m, self.due_update(m), advance=self.samples.start, **strobes)
        fanned_out = self.fan_out(m, shared)

        taps: list[Any] = []
        preloaded = any(self.structure.initial_weights)
        for index, initial in enumerate(self.structure.initial_weights):
            tap, (channel, place) = self.add_tap(m, index), divmod(index, lines.taps)
            signatures.feed(m, next(fanned_out), signatures.view(tap, shared.signature.flip()))
            x = taps[-1].x_out if place else self.samples.x[channel]
            if not place:
                x = stages.carry(f"x_{channel}", x, "fan_out", role=Role.DELAY_LINE)
            m.d.comb += tap.x_in.eq(x)
            if preloaded:
                m.d.comb += tap.initial_weight.eq(initial)
            taps.append(tap)

        tree = add_tree(m, Role.ADDER_TREE, "adder_tree", [tap.term for tap in taps], kind)
        refusals = stages.end("refusals", Cat(tap.refused for tap in taps), "gather")
        m.d.comb += [
            self.sum.value.eq(tree.total),
            self.sum.valid.eq(stages.valid("valid", self.samples.start, *self.stages)),
            self.refused.eq(refusals.any()),
        ]
        if self.structure.step.needs_magnitudes:
            self._sum_magnitudes(m, stages, taps)

        done = valid_pipeline(m, "replacing", self.replacing, kind.write_stages)[-1]
        if self.build.weight_access:
            done |= self._access_weights(m, stages, taps)
        m.d.comb += self.event.done.eq(done)
        return m

    @property
    def replacing(self) -> Value:
        """A strobe that gives weights new values."""
        restart = self.event.restart
        return restart | self.event.load if self.build.weight_access else restart

    def _sum_magnitudes(self, m: Module, stages: Stages, taps: Sequence[Any]) -> None:
        formats, role, kind = self.structure.formats, Role.MAGNITUDE_TREE, self.build.array
        weights = [magnitude(drop_bits(tap.weight, formats.guard_bits)) for tap in taps]
        weight_tree = add_tree(m, role, "weight_tree", weights, kind)
        term_tree = add_tree(m, role, "term_tree", [magnitude(tap.term) for tap in taps], kind)
        m.d.comb += [
            # A term has been through the filter multiplier, and the weight that made it has not.
            self.magnitudes.weights.eq(stages.carry("weight_sum", weight_tree.total, "filter")),
            self.magnitudes.terms.eq(term_tree.total),
        ]

    def _access_weights(self, m: Module, stages: Stages, taps: Sequence[Any]) -> Value:
        """Wires up loads and reads, and returns the strobe that ends a read."""
        reader = WeightReader(self.event.rdata.shape(), len(taps), self.build.array)
        add_block(m, Role.WEIGHT_READER, reader)
        signatures.feed(m, self.event, reader.event)
        load, odd = stages.valid("load", self.event.load, "decode"), self.event.address[0]
        loads = wire(m, "load_even", load & ~odd), wire(m, "load_odd", load & odd)
        for index, tap in enumerate(taps):
            load = reader.pair_addressed[index // 2] & loads[index % 2]
            m.d.comb += [
                reader.weight[index].eq(tap.weight),
                tap.load.eq(stages.end(f"load_{index}", load, "select")),
                tap.load_weight.eq(self.event.wdata),
            ]
        return reader.done
