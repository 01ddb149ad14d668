"""Taps time-shared over a few lanes."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Signal, Value

from ...design.build import LaneStage as Stage
from .. import signatures
from ..fixed import drop_bits, lookup, magnitude, wire
from ..roles import Role, attributes
from ..stages import StageNames, delayed, valid_pipeline
from ..words import joined, named_parts, split, word_codes
from .adder_tree import add_tree
from .base import Array
from .lane import RAM_STAGES, Lane, port_of


class Pass(NamedTuple):
    """A run of slots through the lanes. The lists are by `LaneStage`."""

    valid: list[Value]
    slot: list[Value]
    filtering: Signal
    restarting: Signal
    flushing: Signal


class Folded(Array):
    """The lanes, with their adder tree and accumulator. A sample or a restart is one pass over all
    the slots of their RAMs, and a read or load a pass over one.

    Lane k holds the taps from k × `taps_per_section`. Sums hold until the next sample starts.
    """

    section = Lane
    last_ram_stage = Stage.TERM

    @property
    def finished(self) -> Value:
        """The strobe after which the next sample may come."""
        return self.mu_e.valid

    def occupancy(self, m: Module, accept: Value, loop: StageNames) -> tuple[Value, Value | None]:
        in_flight = Signal()
        m.d.sync += in_flight.eq(accept | (in_flight & ~self.finished))
        return in_flight, in_flight

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        run = self._sequence(m)
        shared = self.shared_inputs(m, run)
        lanes = [self.add_tap(m, index) for index in range(self.build.array.sections)]
        self.feed_lanes(m, run, lanes, shared)
        if any(self.structure.forward_weights):
            self._preload(m, run, lanes)

        self.sum_up(m, run, lanes)
        refused = Cat(lane.refused for lane in lanes).any()
        ending = run.valid[Stage.WRITE_BACK] & ~run.valid[Stage.ADD_UPDATE] & ~run.filtering
        m.d.comb += [
            self.refused.eq(valid_pipeline(m, "refused", refused, ["gather"])[-1]),
            self.event.done.eq(ending),
        ]
        if self.build.weight_access:
            self._access_weights(m, run, lanes)
        return m

    def due(self, m: Module, name: str, value: Value, when: Value) -> Value:
        role = Role.MU_E_REGISTER if name == "mu_e" else None
        return delayed(m, f"due_{name}", value, enable=when, role=role)

    def due_update(self, m: Module, run: Pass) -> dict[str, Value]:
        """The `mu_e`, `adapt` and `leak` that the lanes take in this pass."""
        update = {"mu_e": self.mu_e.value, "adapt": self.mode.adapt}
        update |= {"leak": self.mode.leak} if self.structure.schedule.leak else {}
        return {name: self.due(m, name, value, self.mu_e.valid) for name, value in update.items()}

    def shared_inputs(self, m: Module, run: Pass) -> Any:
        update = self.due_update(m, run)
        shifting = run.filtering | run.flushing
        shared = self.share(
            m, update, filtering=run.filtering, shifting=shifting, restart=run.restarting
        )
        for name, (valid, slot) in self.places(m, run).items():
            m.d.comb += [getattr(shared, name).valid.eq(valid), getattr(shared, name).slot.eq(slot)]
        if hasattr(shared, "filter_enable"):
            m.d.comb += shared.filter_enable.eq(Cat(run.valid[Stage.WRITE_BACK : Stage.TERM]).any())
        return shared

    def places(self, m: Module, run: Pass) -> dict[str, tuple[Value, Value]]:
        """For each stage that uses a RAM: whether a tap is in it, and that tap's slot."""
        stages = {port_of(stage): stage for stage in RAM_STAGES} | {"at_regressor": Stage.TERM}
        return {name: (run.valid[stage], run.slot[stage]) for name, stage in stages.items()}

    def sum_up(self, m: Module, run: Pass, lanes: Sequence[Any]) -> None:
        self.sum_terms(m, run, lanes, self.sum)
        if self.structure.step.needs_magnitudes:
            self.sum_weights(m, run, lanes, self.magnitudes.weights)
            sizes = self.per_tap(m, "term", [magnitude(v) for v in self.parts_of(lanes, "term")])
            coming, port = run.valid[Stage.TERM] & run.filtering, self.magnitudes.terms
            self.accumulate(m, Role.MAGNITUDE_TREE, "term", sizes, coming, port)

    def sum_terms(self, m: Module, run: Pass, lanes: Sequence[Any], port: Any) -> None:
        parts, coming = self.structure.parts, run.valid[Stage.TERM] & run.filtering
        terms = self.parts_of(lanes, "term")
        totals = []
        for part, (suffix, own) in enumerate(named_parts(port.value, parts)):
            totals.append(total := Signal(own.shape(), name=f"sum{suffix}"))
            name = f"adder{suffix}"
            adding = self.accumulate(m, Role.ADDER_TREE, name, terms[part::parts], coming, total)
        m.d.comb += port.value.eq(joined(totals))
        added = valid_pipeline(m, "adder_valid", adding, ["accumulate"])[-1]
        m.d.comb += port.valid.eq(added & ~adding)

    def sum_weights(self, m: Module, run: Pass, lanes: Sequence[Any], port: Signal) -> None:
        guard_bits, coming = self.structure.formats.guard_bits, run.valid[Stage.WRITE_BACK]
        sizes = [magnitude(drop_bits(w, guard_bits)) for w in self.parts_of(lanes, "weight")]
        sizes = self.per_tap(m, "weight", sizes)
        self.accumulate(m, Role.MAGNITUDE_TREE, "weight", sizes, coming & run.filtering, port)

    def accumulate(
        self, m: Module, role: Role, name: str, values: list[Value], valid: Value, port: Signal
    ) -> Value:
        """Sums `values` over a pass. Returns whether some are being added on this clock."""
        tree = add_tree(m, role, f"{name}_tree", values, self.build.array)
        adding = valid_pipeline(m, f"{name}_valid", valid, tree.stages)[-1]
        total = Signal(port.shape(), name=f"{name}_total", attrs=attributes(Role.ACCUMULATOR))
        with m.If(adding):
            m.d.sync += total.eq(total + tree.total)
        with m.If(self.samples.start):
            m.d.sync += total.eq(0)
        m.d.comb += port.eq(total)
        return adding

    def _sequence(self, m: Module) -> Pass:
        depth, start = self.build.array.taps_per_section, self.samples.start
        running, filtering, restarting, flushing = (
            Signal(name=name) for name in ("running", "filtering", "restarting", "flushing")
        )
        slot = Signal(range(max(depth, 2)))
        names = [stage.name.lower() for stage in Stage][:-1]
        slots: list[Value] = [slot]
        for name in names[: self.last_ram_stage]:
            slots.append(delayed(m, f"slot_after_{name}", slots[-1]))

        with m.If(running):
            m.d.sync += slot.eq(slot + 1)
            with m.If((slot == depth - 1) | ~(filtering | restarting)):
                m.d.sync += running.eq(0)
        with m.If(self._begins()):
            m.d.sync += [
                running.eq(1),
                slot.eq(0),
                filtering.eq(start),
                restarting.eq(self.event.restart),
                flushing.eq(self.event.flush),
            ]
        return Pass(
            valid_pipeline(m, "valid", running, names), slots, filtering, restarting, flushing
        )

    def _begins(self) -> Value:
        whole = self.samples.start | self.event.restart
        return whole | self.event.read | self.event.load if self.build.weight_access else whole

    def feed_lanes(self, m: Module, run: Pass, lanes: Sequence[Any], shared: Any) -> None:
        for index, lane in enumerate(lanes):
            signatures.feed(m, shared, signatures.view(lane, shared.signature.flip()))
            x, inject = self.entering(run, index, lanes[index - 1].x_out, self.samples.x)
            m.d.comb += [lane.inject.eq(inject), lane.x_in.eq(x)]

    def entering(
        self, run: Pass, index: int, before: Value, samples: Sequence[Value]
    ) -> tuple[Value, Value]:
        """What a slot takes in place of its neighbour's sample, and when: at the head of a lane or
        of a delay line, and past the last tap, where zeros keep spare slots out of every sum."""
        depth, lines = self.build.array.taps_per_section, self.structure.lines
        first, slot = index * depth, run.slot[Stage.WRITE_BACK]
        symbol = range(lines.samples_per_symbol)
        heads = dict.fromkeys(symbol, before) if index else {}
        for channel, age in product(range(lines.inputs), symbol):
            if 0 <= (place := channel * lines.taps + age - first) < depth:
                heads[place] = samples[channel :: lines.inputs][~age]
        end = lines.total_taps - first
        spare = [slot == end + age for age in symbol if end + age < depth]
        # A flush follows a reset, when every x is zero; what the lane before gives is not.
        zeros = [*spare, run.flushing] if index else spare

        (_, x), *others = heads.items()
        for place, other in others:
            x = Mux(slot == place, other, x) if other is not before else x
        inject = Cat(run.flushing, *spare, *(slot == n for n in heads)).any()
        return Mux(Cat(zeros).any(), 0, x) if zeros else x, inject

    def _preload(self, m: Module, run: Pass, lanes: Sequence[Any]) -> None:
        depth, slot = self.build.array.taps_per_section, run.slot[Stage.ADD_UPDATE]
        structure = self.structure
        every = word_codes(structure.forward_weights, structure.formats.weight, structure.parts)
        for index, lane in enumerate(lanes):
            codes = every[index * depth :][:depth]
            codes += [0] * (depth - len(codes))
            m.d.comb += lane.initial_weight.eq(lookup(codes, slot, len(lane.initial_weight)))

    def _access_weights(self, m: Module, run: Pass, lanes: Sequence[Any]) -> None:
        """A pass over the one addressed slot. Comparisons stand in for a divider."""
        depth, taps = self.build.array.taps_per_section, self.structure.lines.total_taps
        address, loading, part = self.event.address, Signal(), Const(0, 1)
        if self.structure.parts > 1:
            address, part = Cat(address[1:], 0), address[0]
        hits: list[Value] = []
        base: Value = Const(0)
        for first in range(0, taps, depth):
            end = min(first + depth, taps)
            bounds = [address >= first] * (first > 0) + [address < end] * (end < 1 << len(address))
            name = f"lane_{len(hits)}"
            hits.append(wire(m, f"{name}_addressed", Cat(bounds).all()) if bounds else Const(1))
            if first:
                base = wire(m, f"base_up_to_{name}", Mux(hits[-1], first, base))
        # An address past the last tap settles slot 0, which does no harm.
        slot = wire(m, "addressed_slot", Mux(Cat(hits).any(), address - base, 0))

        with m.If(self._begins()):
            m.d.sync += loading.eq(self.event.load)
        with m.If(self.event.read | self.event.load):
            m.d.sync += run.slot[Stage.READ_REGRESSOR].eq(slot)
        weights = []
        for hit, lane in zip(hits, lanes, strict=True):
            load = loading & hit
            m.d.comb += lane.load.eq(Cat(load & ~part, load & part) if len(lane.load) > 1 else load)
            m.d.comb += lane.load_weight.eq(self.event.wdata)
            weight, *q = split(lane.weight, self.structure.parts)
            weights.append(Mux(part, *q, weight) if q else weight)
        with m.If(self.event.done & ~run.restarting & ~loading):
            m.d.sync += self.event.rdata.eq(Mux(hits[0], weights[0], 0))
            for hit, weight in zip(hits[1:], weights[1:], strict=True):
                with m.If(hit):
                    m.d.sync += self.event.rdata.eq(weight)
