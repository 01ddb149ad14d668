"""A tap section for every tap, with a register after every stage and a delayed update."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import Out, Signature

from ...design import build as kinds
from ...design.structure import Structure
from .. import signatures
from ..roles import Role, add_block, attributes
from ..stages import StageNames, delayed, valid_pipeline
from ..updates.second_line import has_second_line
from .parallel import Parallel, ParallelTap
from .update_queue import UpdateQueue

# What goes to every tap is registered once more for each group of so many. The groups are small
# for what has a multiplier ahead of it, or is the enable of every register.
_GROUP, NEIGHBOURS = 8, 2
_SMALL_GROUPS = dict.fromkeys(("mu_e", "advance"), NEIGHBOURS)


def history_slots(structure: Structure, build: kinds.Build) -> int:
    """The words of a tap's ring of regressors. With a second delay line it has none."""
    array = build.array
    if not isinstance(array, kinds.Pipelined) or has_second_line(structure, array):
        return 0
    return structure.schedule.update_delay // array.samples_per_beat - len(array.tap_stages) - 1


class PipelinedTap(ParallelTap):
    """One tap: Fig. 1 with its weight register, its stage of the delay line, and registers that
    move once a sample.

    `term` comes a sample after `x_in`, and a clock later for each further stage of a complex
    product. `adapt` and `leak` are those of the sample `update_delay` earlier, and `mu_e` leads
    them by the update's stages. `slot` goes round the regressors' history, a place for each sample.
    """

    multiplier_stages = ("multiply",)

    @classmethod
    def shared(cls, structure: Structure, build: kinds.Build) -> Signature:
        slots = history_slots(structure, build)
        slot = {"slot": Out(range(slots))} if slots else {}
        return Signature({**super().shared(structure, build).members, **slot})

    @property
    def _array(self) -> kinds.Pipelined:
        assert isinstance(self.build.array, kinds.Pipelined)
        return self.build.array

    @property
    def filter_gate(self) -> Value | None:
        """Behind adders, the operands come a clock after `advance`."""
        return None if self._array.pre_adds else self.advance

    @property
    def update_gate(self) -> Value | None:
        return self.advance

    def filter_stage(self, m: Module, stage: str, name: str, value: Value) -> Value:
        return delayed(m, f"{name}_after_{stage}", value, int(stage in self._array.filter_stages))

    def update_stage(self, m: Module, stage: str, name: str, value: Value) -> Value:
        beats = int(stage in self._array.update_stages)
        return delayed(m, f"{name}_after_{stage}", value, beats, enable=self.advance)

    def wait_for_product(self, m: Module, name: str, operand: Value) -> Value:
        if name == "x":  # the delay line holds it already
            return self.x_out
        role = Role.REGRESSOR_STORE
        return delayed(m, f"{name}_after_filter", operand, enable=self.advance, role=role)

    def wait_for_mu_e(self, m: Module, regressor: Value) -> Value:
        """In a ring, where the oldest word is read as the newest takes its place, and then in a
        register. On an FPGA, one LUT of RAM holds what would take 16 flip-flops."""
        if not (slots := history_slots(self.structure, self.build)):
            return regressor
        role = Role.REGRESSOR_STORE
        ring = Memory(shape=regressor.shape(), depth=slots, init=[], attrs=attributes(role))
        m.submodules.history = ring
        write, read = ring.write_port(), ring.read_port(domain="comb")
        m.d.comb += [
            write.addr.eq(self.slot),
            write.data.eq(regressor),
            write.en.eq(self.advance),
            read.addr.eq(self.slot),
        ]
        return delayed(m, "past_regressor", read.data, enable=self.advance, role=role)


class Pipelined(Parallel):
    """The taps, chained into delay lines, with their adder tree and the updates in flight."""

    section = PipelinedTap

    def occupancy(self, m: Module, accept: Value, loop: StageNames) -> tuple[Value, Value | None]:
        in_flight = Signal()
        under_way = valid_pipeline(m, "under_way", self.samples.start, loop[:-1])
        m.d.sync += in_flight.eq(accept | Cat(under_way).any())
        return in_flight, None

    def due_update(self, m: Module) -> dict[str, Value]:
        assert isinstance(self.build.array, kinds.Pipelined)
        queue = add_block(m, Role.UPDATE_QUEUE, UpdateQueue(self.structure, self.build.array))
        signatures.feed(m, self.mode, queue.mode)
        signatures.feed(m, self.mu_e, queue.mu_e)
        m.d.comb += [
            queue.start.eq(self.samples.start),
            queue.drop.eq(signatures.replacing(self.event)),
        ]
        due = {name: value for (name,), _, value in queue.due.signature.flatten(queue.due)}
        if slots := history_slots(self.structure, self.build):
            due["slot"] = slot = Signal(range(slots), name="history_slot")
            with m.If(self.samples.start):
                m.d.sync += slot.eq(Mux(slot == slots - 1, 0, slot + 1))
        return due

    def fan_out(self, m: Module, shared: Any) -> Iterator[Any]:
        copies = {}
        for tap in count():
            for (name,), _, value in shared.signature.flatten(shared):
                group, place = divmod(tap, _SMALL_GROUPS.get(name, _GROUP))
                if not place:
                    attrs = {"keep": 1} | attributes(Role.MU_E_REGISTER if name == "mu_e" else None)
                    copy = f"{name}_after_fan_out_{group}"
                    copies[name] = Signal(value.shape(), name=copy, reset_less=True, attrs=attrs)
                    m.d.sync += copies[name].eq(value)
            yield signatures.Bundle(shared.signature, copies)
