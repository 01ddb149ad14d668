"""One tap section, time-shared over the taps that its RAMs hold."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design import Design
from . import skip
from .delay import delayed, ram
from .fixed import drop_bits, shape, wire
from .tap import Multiplier, Muxes, WeightAdder, section_ports

# A slot enters every clock. The stages at which things happen to it:
READ_REGRESSOR = 0  # the update multiplier takes stages 1 to 3
READ_WEIGHT = 3
UPDATE = 4  # the previous sample's update is added, and x is read
FILTER = 5  # the weight and x are written back, and the filter multiplier takes stages 5 to 7
TERM = 7  # the term leaves, and the next regressor is written


class Lane(wiring.Component):
    """Each pass applies the previous sample's update to a weight, then filters with it.

    A bit beside each weight says that its update is still to come, so a read or load can settle
    one weight between passes. Passes never overlap, so no RAM is read where it is being written.

    `valid[s]` and `slot[s]` describe stage s. `restart`, `initial_weight`, `load` and `refused`
    belong to stage UPDATE; `inject`, `x_in` and `weight` to FILTER; `term` to TERM. The other
    inputs hold for a whole pass.

    With protection each tap has a held weight too. Where an update is due, `save` copies the weight
    to it first, and `restore` copies it back in place of the update. A load or restart sets both.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        super().__init__(self.ports(design))

    @staticmethod
    def ports(design: Design) -> dict[str, Any]:
        weight = shape(design.formats.weight)
        slot_bits = max(ceil_log2(design.timing.taps_per_lane), 1)
        held = {
            "save": In(1),
            "restore": In(1),
            "held_term": Out(shape(design.formats.term)),
            "held_weight": Out(weight),
        }
        return {
            "valid": In(TERM + 1),
            "slot": In(slot_bits).array(TERM + 1),
            "filtering": In(1),
            "shifting": In(1),
            "inject": In(1),
            **section_ports(design),
            **(held if design.protect else {}),
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, formats, bits = self._design, self._design.formats, self._design.weight_bits
        m.submodules.filter_multiplier = filter_ = Multiplier(bits, design.sample_bits, 2)
        m.submodules.muxes = muxes = Muxes(design)
        m.submodules.update_multiplier = update = Multiplier(bits, bits, 2)
        m.submodules.weight_adder = adder = WeightAdder(design, 1)

        def store(name: str, data: Any, read_at: int, write_at: int, enable: Any = 1) -> Any:
            m.submodules[name] = memory = ram(unsigned(len(data)), design.timing.taps_per_lane)
            read, write = memory.read_port(), memory.write_port()
            m.d.comb += [
                read.addr.eq(self.slot[read_at]),
                read.en.eq(self.valid[read_at]),
                write.addr.eq(self.slot[write_at]),
                write.data.eq(data),
                write.en.eq(self.valid[write_at] & enable),
            ]
            return wire(m, f"from_{name}", read.data)

        w = Signal.like(self.weight, name="weight_register", reset_less=True)
        x = Signal.like(self.x_in)
        regressor = store("regressor_ram", muxes.regressor, READ_REGRESSOR, TERM, self.filtering)
        stored = store("weight_ram", Cat(w, self.filtering), READ_WEIGHT, FILTER)
        old_x = store("sample_ram", x, UPDATE, FILTER, self.shifting)
        old_weight = wire(m, "old_weight", stored[:-1].as_signed())
        due = wire(m, "update_due", stored[-1] & self.adapt & ~self.restart)
        updating = due & ~self.restore if design.protect else due

        m.d.comb += [
            adder.update.eq(skip.update_product(m, design, self, update, regressor)),
            adder.weight.eq(old_weight),
            self.refused.eq(self.valid[UPDATE] & updating & adder.overflow),
            # The delay line moves by writing each sample into the slot after its own.
            x.eq(Mux(self.inject, self.x_in, delayed(m, "x_before", old_x))),
            filter_.a.eq(drop_bits(w, design.guard_bits)),
            filter_.b.eq(x),
            self.term.eq(drop_bits(filter_.product, formats.product.bits - formats.term.bits)),
            muxes.x.eq(delayed(m, "x_delayed", x, TERM - FILTER)),
            muxes.w_times_x.eq(filter_.product),
            muxes.w_negative.eq(delayed(m, "w_was_negative", w[-1], TERM - FILTER)),
            self.weight.eq(w),
            self.x_out.eq(delayed(m, "x_last", x, enable=self.valid[FILTER] & self.shifting)),
        ]
        if design.update != "lms":
            m.d.comb += muxes.revert_to_lms.eq(self.revert_to_lms)
        if design.update == "blend":
            # With an enable, Yosys takes an iCE40 DSP block's last register and not its middle
            # one, which leaves time for the blend's adder.
            m.d.comb += filter_.advance.eq(self.valid[FILTER:TERM].any())
        if design.leak:
            m.d.comb += adder.leak.eq(self.leak)

        m.d.sync += w.eq(Mux(due & ~adder.overflow, adder.new_weight, old_weight))
        weights = [w]
        if design.protect:
            held = Signal.like(w, name="held_weight_register", reset_less=True)
            old_held = store("held_weight_ram", held, READ_WEIGHT, FILTER).as_signed()
            m.d.sync += held.eq(Mux(due & self.save, old_weight, old_held))
            with m.If(due & self.restore):
                m.d.sync += w.eq(old_held)
            self._filter_with_held(m, held, x)
            weights.append(held)
        if design.weight_access:
            with m.If(self.load):
                m.d.sync += [weight.eq(self.load_weight) for weight in weights]
        with m.If(self.restart):
            m.d.sync += [weight.eq(self.initial_weight) for weight in weights]
        return m

    def _filter_with_held(self, m: Module, held: Signal, x: Signal) -> None:
        design, formats = self._design, self._design.formats
        filter_ = Multiplier(design.weight_bits, design.sample_bits, 2)
        m.submodules.held_filter_multiplier = filter_
        m.d.comb += [
            filter_.a.eq(drop_bits(held, design.guard_bits)),
            filter_.b.eq(x),
            self.held_term.eq(drop_bits(filter_.product, formats.product.bits - formats.term.bits)),
            self.held_weight.eq(held),
        ]
