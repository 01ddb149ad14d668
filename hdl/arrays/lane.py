"""One tap section, time-shared over the taps that its RAMs hold."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, unsigned
from amaranth.lib.wiring import In, Out, Signature
from amaranth.utils import ceil_log2

from ...design.build import Build
from ...design.build import LaneStage as Stage
from ...design.structure import Blend, Structure
from .. import signatures
from ..delay import ram
from ..fixed import wire
from ..roles import Role, attributes
from ..stages import delayed
from ..words import any_of, joined, split
from .section import Section

RAM_STAGES = Stage.READ_REGRESSOR, Stage.READ_WEIGHT, Stage.ADD_UPDATE, Stage.WRITE_BACK
MULTIPLIER_STAGES = ("operands", "multiply")


def port_of(stage: Stage) -> str:
    """It says whether a tap is in that stage, and which slot of the RAMs is that tap's."""
    return f"at_{stage.name.lower()}"


class Lane(Section):
    """Fig. 1 with RAMs for many taps. Each pass applies the previous sample's update to a weight,
    then filters with it.

    A bit beside each weight says that its update is still to come, so a read or load can settle
    one weight between passes. Passes never overlap, so no RAM is read where it is being written.

    `restart`, `initial_weight`, `load` and `refused` belong to the stage ADD_UPDATE; `inject`,
    `x_in` and `weight` to WRITE_BACK; and `term` to TERM. The regressor is written
    `at_regressor`, and the other inputs hold for a whole pass.
    """

    multiplier_stages = MULTIPLIER_STAGES

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        place = signatures.outputs(valid=1, slot=max(ceil_log2(build.array.taps_per_section), 1))
        # With an enable, Yosys takes an iCE40 DSP block's last register and not its middle one,
        # which leaves time for the blend's adder.
        enable = {"filter_enable": Out(1)} if isinstance(structure.update, Blend) else {}
        return Signature(
            {
                **{port_of(stage): Out(place) for stage in RAM_STAGES},
                "at_regressor": Out(place),
                "filtering": Out(1),
                "shifting": Out(1),
                **enable,
                **super().shared(structure, build).members,
            }
        )

    @classmethod
    def ports(cls, structure: Structure, build: Build) -> dict[str, Any]:
        return super().ports(structure, build) | {"inject": In(1)}

    @property
    def filter_gate(self) -> Value | None:
        return getattr(self, "filter_enable", None)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        adders = self.add_weight_adders(m)
        registers = self.weight_registers(attributes(Role.WEIGHT_REGISTER))
        line = self.delay_line(m, "x", Role.DELAY_LINE, Stage.ADD_UPDATE)
        x, word = self.filter_operand(m, *line), Cat(*registers, self.filtering)
        stored = self._store(m, "weight_ram", Role.WEIGHT_RAM, word, self.at_read_weight)
        old_w = wire(m, "old_weight", stored[:-1], joined(registers).shape())
        weight = self.weight_in_use(m, registers)
        self.arithmetic.compute(m, self, adders, x, weight, self.after_leak(m, old_w))
        due = wire(m, "update_due", stored[-1] & self.adapt & ~self.restart)
        overflow = any_of([adder.overflow for adder in adders])
        m.d.comb += self.refused.eq(self.at_add_update.valid & due & overflow)
        for w, old, adder in zip(registers, split(old_w, self.parts), adders, strict=True):
            m.d.sync += w.eq(Mux(due & ~adder.overflow, adder.new_w, old))
        self.replace_weights(m, registers)
        return m

    def filter_operand(self, m: Module, x: Value, old_x: Value) -> Value:
        """What the weight multiplies, from the tap's x in this pass and in the last."""
        return x

    def wait_for_product(self, m: Module, name: str, operand: Value) -> Value:
        if name == "lms":  # it holds for the whole pass
            return operand
        for stage in MULTIPLIER_STAGES:
            role = Role.DELAY_LINE if name == "x" else Role.REGRESSOR_STORE
            operand = delayed(m, f"{name}_after_{stage}", operand, role=role)
        return operand

    def wait_for_mu_e(self, m: Module, regressor: Value) -> Value:
        role, places = Role.REGRESSOR_STORE, (self.at_read_regressor, self.at_regressor)
        return self._store(m, "regressor_ram", role, regressor, *places, self.filtering)

    def _store(
        self,
        m: Module,
        name: str,
        role: Role,
        data: Value,
        reading: Any,
        writing: Any = None,
        enable: Value | None = None,
    ) -> Value:
        """A RAM with a word for each tap. Returns the word of the last pass, a stage after it is
        read."""
        array = self.build.array
        memory = ram(unsigned(len(data)), array.taps_per_section, array.ram_style, role)
        m.submodules[name] = memory
        read, write = memory.read_port(), memory.write_port()
        writing = writing or self.at_write_back
        m.d.comb += [
            read.addr.eq(reading.slot),
            read.en.eq(reading.valid),
            write.addr.eq(writing.slot),
            write.data.eq(data),
            write.en.eq(writing.valid if enable is None else writing.valid & enable),
        ]
        return read.data

    def delay_line(self, m: Module, name: str, role: Role, read_in: Stage) -> tuple[Value, Value]:
        """The line between the ports of that name. It moves by writing each sample as many slots
        on as a symbol has samples. Returns this slot's sample, and a stage after `read_in` the one
        that it replaces."""
        entering, leaving = getattr(self, f"{name}_in"), getattr(self, f"{name}_out")
        x, slots = Signal(entering.shape(), name=name), self.structure.lines.samples_per_symbol
        reading = getattr(self, port_of(read_in))
        old = self._store(m, f"{name}_ram", role, x, reading, enable=self.shifting)
        before = delayed(
            m, f"{name}_before", old, Stage.WRITE_BACK - read_in + slots - 1, role=role
        )
        moves = self.at_write_back.valid & self.shifting
        m.d.comb += [
            x.eq(Mux(self.inject, entering, before)),
            leaving.eq(delayed(m, f"{name}_last", x, slots, enable=moves, role=role)),
        ]
        return x, old.as_signed() if x.shape().signed else old
