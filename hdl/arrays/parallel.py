"""A tap section for every tap, and the whole loop in one clock."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import repeat
from operator import and_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out, Signature

from ...design.build import Build
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, magnitude, wire
from ..roles import Role, add_block, attributes
from ..stages import StageNames, Stages, valid_pipeline
from ..tap import WeightAdder
from ..updates.second_line import has_second_line
from ..words import joined, word_codes
from .adder_tree import add_tree
from .base import Array
from .section import Section
from .weight_reader import WeightReader

_GATHERED_BITS, _MOST_IN_A_BIT = 32, 4


class ParallelTap(Section):
    """One tap: Fig. 1 with its weight register and its stage of the delay line.

    `advance` marks the clock of each sample, and `term` follows `x_in` in that clock. `mu_e`,
    `adapt` and `leak` are that sample's own. If updates come late, those three come a clock later,
    and `weight` and `term` have the update in that same clock. `taken` says that a weight takes it.
    """

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        line = {"advance": Out(1), "flush": Out(1)}
        return Signature({**line, **super().shared(structure, build).members})

    @classmethod
    def ports(cls, structure: Structure, build: Build) -> dict[str, Any]:
        ports, per_beat = super().ports(structure, build), build.array.samples_per_beat
        # The array ANDs the registers' enables, for half the LUTs that refusals would take.
        del ports["refused"]
        ports["taken"] = Out(structure.parts)
        ports |= signatures.earlier("x_in", In(ports["x_in"].shape), per_beat)
        return ports | signatures.earlier("term", ports["term"], per_beat)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        adders, attrs = self.add_weight_adders(m), attributes(Role.WEIGHT_REGISTER)
        if any(self.structure.forward_weights):
            # A power-up value other than the initial weight would cost some FPGAs a LUT a bit.
            attrs["no_power_up_value"] = 1
        registers = self.weight_registers(attrs)
        in_use = self.write_weights(m, registers, adders)

        weight = self.weight_in_use(m, in_use)
        old_w = self.after_leak(m, wire(m, "old_weight", joined(registers)))
        self.arithmetic.compute(m, self, adders, self.x_in, weight, old_w)
        earlier = (signatures.in_beat(self, name)[:-1] for name in ("x_in", "term"))
        for sample, (x, term) in enumerate(zip(*earlier, strict=True)):
            m.d.comb += term.eq(self.arithmetic.term(m, self, f"_{sample}", x, weight))

        self._delay(m, "x_delayed", Role.DELAY_LINE, self.x_in, self.x_out)
        if has_second_line(self.structure, self.build.array):
            self._delay(m, "second_delayed", Role.REGRESSOR_STORE, self.second_in, self.second_out)
        return m

    def write_weights(
        self, m: Module, registers: Sequence[Signal], adders: Sequence[WeightAdder]
    ) -> list[Value]:
        """Updates, loads and restarts them, and returns those that the filter sees."""
        in_use = []
        m.d.comb += self.taken.eq(Cat(self.adapt & ~adder.overflow for adder in adders))
        for takes, w, adder in zip(self.taken, registers, adders, strict=True):
            in_use.append(Mux(takes, adder.new_w, w) if self.build.updates_late else w)
            with m.If(takes):
                m.d.sync += w.eq(adder.new_w)
        self.replace_weights(m, registers)
        return in_use

    def update_operand(self, m: Module, x: Value) -> Value:
        if has_second_line(self.structure, self.build.array):
            return self.second_in
        return super().update_operand(m, x)

    def _delay(self, m: Module, name: str, role: Role, entering: Signal, leaving: Signal) -> None:
        held = Signal(entering.shape(), name=name, reset_less=True, attrs=attributes(role))
        m.d.comb += leaving.eq(held)
        with m.If(self.advance):
            m.d.sync += held.eq(entering)
        with m.If(self.flush):
            m.d.sync += held.eq(0)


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
        m, structure, kind = Module(), self.structure, self.build.array
        stages = Stages(m, kind)
        strobes = {"flush": self.event.flush, "restart": self.event.restart}
        shared = self.share(m, self.due_update(m), advance=self.samples.start, **strobes)
        fanned_out = self.fan_out(m, shared)

        taps: list[Any] = []
        codes = word_codes(structure.forward_weights, structure.formats.weight, structure.parts)
        preloaded = any(codes)
        for index, initial in enumerate(codes):
            taps.append(tap := self.add_tap(m, index))
            signatures.feed(m, next(fanned_out), signatures.view(tap, shared.signature.flip()))
            if preloaded:
                m.d.comb += tap.initial_weight.eq(initial)
        self.wire_x(m, stages, taps)
        if has_second_line(structure, kind):
            self._chain(m, stages, taps, "second", self.second_samples(m), Role.REGRESSOR_STORE)

        m.d.comb += self.sum.valid.eq(stages.valid("valid", self.samples.start, *self.stages))
        terms = zip(*(signatures.in_beat(tap, "term") for tap in taps), strict=True)
        for sample, (port, own) in enumerate(
            zip(signatures.in_beat(self, "sum"), terms, strict=True)
        ):
            trees = self.add_trees(m, "adder_tree" + f"_{sample}" * (port is not self.sum), own)
            m.d.comb += port.value.eq(joined([tree.total for tree in trees]))
        self._gather_refusals(m, stages, taps, shared.adapt)
        if structure.step.needs_magnitudes:
            self._sum_magnitudes(m, stages, taps)

        replacing = signatures.replacing(self.event)
        done = valid_pipeline(m, "replacing", replacing, kind.write_stages)[-1]
        if self.build.weight_access:
            done |= self.access_weights(m, stages, taps)
        m.d.comb += self.event.done.eq(done)
        return m

    def wire_x(self, m: Module, stages: Stages, taps: Sequence[Any]) -> None:
        self._chain(m, stages, taps, "x", self.samples.x, Role.DELAY_LINE)

    def _chain(
        self,
        m: Module,
        stages: Stages,
        taps: Sequence[Any],
        name: str,
        entering: Sequence[Value],
        role: Role,
    ) -> None:
        """Wires one kind of delay line. A tap's register holds its sample for the next beat, in
        which that is as much older as a beat has samples."""
        lines = self.structure.lines
        heads = [
            stages.carry(f"{name}_{n}", x, "fan_out", role=role) for n, x in enumerate(entering)
        ]
        for channel in range(lines.inputs):
            own = taps[channel * lines.taps :][: lines.taps]
            by_age = heads[channel :: lines.inputs][::-1]
            by_age += [getattr(tap, f"{name}_out") for tap in own]
            for place, tap in enumerate(own):
                for back, port in enumerate(signatures.in_beat(tap, f"{name}_in")[::-1]):
                    m.d.comb += port.eq(by_age[place + back * lines.samples_per_symbol])

    def _gather_refusals(
        self, m: Module, stages: Stages, taps: Sequence[Any], adapt: Value
    ) -> None:
        """In a long filter neighbours share a register, which shortens the way across the die."""
        bits = [bit for tap in taps for bit in tap.taken]
        each = min(math.ceil(len(bits) / _GATHERED_BITS), _MOST_IN_A_BIT)
        groups = Cat(reduce(and_, bits[n : n + each]) for n in range(0, len(bits), each))
        taken = stages.end("taken", groups, "gather")
        adapting = stages.valid("adapting", adapt, "fan_out", "gather")
        m.d.comb += self.refused.eq(adapting & ~taken.all())

    def _sum_magnitudes(self, m: Module, stages: Stages, taps: Sequence[Any]) -> None:
        formats, role, kind = self.structure.formats, Role.MAGNITUDE_TREE, self.build.array
        weights = [
            magnitude(drop_bits(w, formats.guard_bits)) for w in self.parts_of(taps, "weight")
        ]
        terms = [magnitude(term) for term in self.parts_of(taps, "term")]
        weight_tree = add_tree(m, role, "weight_tree", self.per_tap(m, "weight", weights), kind)
        term_tree = add_tree(m, role, "term_tree", self.per_tap(m, "term", terms), kind)
        # A term has been through the filter multiplier, and the weight that made it has not.
        filtering = self.stages[1 : len(self.stages) - weight_tree.latency]
        m.d.comb += [
            self.magnitudes.weights.eq(stages.carry("weight_sum", weight_tree.total, *filtering)),
            self.magnitudes.terms.eq(term_tree.total),
        ]

    def access_weights(self, m: Module, stages: Stages, taps: Sequence[Any]) -> Value:
        """Wires up loads and reads, and returns the strobe that ends a read."""
        weights, parts = self.parts_of(taps, "weight"), self.structure.parts
        reader = WeightReader(
            self.event.rdata.shape(), len(weights), len(self.event.address), self.build.array
        )
        add_block(m, Role.WEIGHT_READER, reader)
        signatures.feed(m, self.event, reader.event)
        load, odd = stages.valid("load", self.event.load, "decode"), self.event.address[0]
        loads = wire(m, "load_even", load & ~odd), wire(m, "load_odd", load & odd)
        for index, weight in enumerate(weights):
            load, tap = reader.pair_addressed[index // 2] & loads[index % 2], taps[index // parts]
            m.d.comb += [
                reader.weight[index].eq(weight),
                tap.load[index % parts].eq(stages.end(f"load_{index}", load, "select")),
            ]
        m.d.comb += [tap.load_weight.eq(self.event.wdata) for tap in taps]
        return reader.done
