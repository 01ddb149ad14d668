"""Which kind of step each sample takes, and how large."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .fixed import wire


class Schedule(wiring.Component):
    """Samples its inputs on `accept`; the outputs describe that sample from the next clock until
    the next `accept`. Frozen samples do not count."""

    def __init__(self, design: Design) -> None:
        self._design = design
        widths = design.steps.widths
        super().__init__(
            {
                "accept": In(1),
                "restart": In(1),
                "revert_to_lms": In(1),
                "freeze": In(1),
                **{name: In(widths[name]) for name in design.settings},
                "lms_step": Out(1),
                "adapt": Out(1),
                "leak": Out(1),
                "step": Out(widths["mu_lms"]),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self._design
        counts = wire(m, "counts", self.accept & ~self.freeze)

        def count(register: Signal, when: Value, value: Value) -> None:
            with m.If(when):
                m.d.sync += register.eq(value)
            with m.If(self.restart):
                m.d.sync += register.eq(0)

        age_bits = max(design.gear_shifts, default=0).bit_length()
        if design.update != "lms":
            age_bits = max(age_bits, len(self.warmup))
        age = Signal(age_bits)
        if age_bits:
            count(age, counts & ~age.all(), age + 1)

        step: Value = self.mu_lms
        if design.update == "lms":
            m.d.comb += self.lms_step.eq(1)
        else:
            phase = Signal(len(self.lms_period))
            warm = wire(m, "warm", age >= self.warmup)
            next_phase = wire(m, "next_phase", phase + 1, phase.shape())
            count(phase, counts & warm, Mux(next_phase < self.lms_period, next_phase, 0))
            due = wire(m, "lms_due", (phase == 0) & (self.lms_period != 0))
            lms = wire(m, "lms_now", self.revert_to_lms | ~warm | due)
            step = wire(m, "mode_step", Mux(lms, self.mu_lms, self.mu_ssslms))
            with m.If(self.accept):
                m.d.sync += self.lms_step.eq(lms)
        for gear, samples in enumerate(design.gear_shifts, 1):
            step = wire(m, f"step_in_gear_{gear}", Mux(age >= samples, step[1:], step))

        with m.If(self.accept):
            m.d.sync += [self.adapt.eq(~self.freeze), self.step.eq(step)]
        if design.leak:
            leak_age = Signal(design.leak_period.bit_length())
            leak_due = wire(m, "leak_due", leak_age == design.leak_period - 1)
            count(leak_age, counts, Mux(leak_due, 0, leak_age + 1))
            with m.If(self.accept):
                m.d.sync += self.leak.eq(leak_due)
        return m
