"""Which kind of step each sample takes, and how large."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design.interface import Group, Interface
from ..design.structure import Structure
from . import signatures
from .fixed import wire


class Schedule(wiring.Component):
    """Counts the samples that adapt, and gives each sample its mode and its step.

    It samples its inputs on `accept`.
    """

    def __init__(self, structure: Structure, interface: Interface) -> None:
        self._schedule, self._alternates = structure.schedule, structure.update.proportionate
        self._beats = self._schedule.update_every // interface.samples_per_beat
        counts = self._alternates or self._schedule.gear_shifts or self._schedule.leak
        self._counts = counts or self._beats > 1
        pins = ("revert_to_lms", "freeze") if self._alternates else ("freeze",)
        self.outer = interface.named(*pins) + interface.ports_in(Group.SETTING)
        super().__init__(
            {
                "accept": In(1),
                "event": In(signatures.outputs(**({"restart": 1} if self._counts else {}))),
                **signatures.members(self.outer),
                "mode": Out(signatures.mode(structure)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, schedule = Module(), self._schedule

        def count(register: Signal, when: Value, value: Value) -> None:
            with m.If(when):
                m.d.sync += register.eq(value)
            with m.If(self.event.restart):
                m.d.sync += register.eq(0)

        def sample(port: Signal, value: Value) -> None:
            with m.If(self.accept):
                m.d.sync += port.eq(value)

        adapts, its_turn = ~self.freeze, None
        if self._beats > 1:
            since_turn = Signal(range(self._beats))
            its_turn = wire(m, "its_turn", since_turn == self._beats - 1)
            count(since_turn, self.accept, Mux(its_turn, 0, since_turn + 1))
            sample(self.mode.turn, its_turn)
            adapts &= its_turn
        elif schedule.update_every > 1:
            m.d.comb += self.mode.turn.eq(1)
        counts = wire(m, "counts", self.accept & adapts)

        age_bits = max(schedule.gear_shifts, default=0).bit_length()
        age = Signal(max(age_bits, len(self.warmup)) if self._alternates else age_bits)
        if len(age):
            count(age, counts & ~age.all(), age + 1)

        mu: Value = self.mu_lms
        if self._alternates:
            phase = Signal(len(self.lms_period))
            warm = wire(m, "warm", age >= self.warmup)
            next_phase = wire(m, "next_phase", phase + 1, phase.shape())
            count(phase, counts & warm, Mux(next_phase < self.lms_period, next_phase, 0))
            due = wire(m, "lms_due", (phase == 0) & (self.lms_period != 0))
            lms = wire(m, "lms_now", self.revert_to_lms | ~warm | due)
            mu = wire(m, "mu_of_mode", Mux(lms, self.mu_lms, self.mu_ssslms))
            sample(self.mode.lms_step, lms)

        def in_gear(name: str, mu: Value) -> Value:
            for gear, samples in enumerate(schedule.gear_shifts, 1):
                mu = wire(m, f"{name}_in_gear_{gear}", Mux(age >= samples, mu[1:], mu))
            return mu

        mu = in_gear("mu", mu)
        if "mu_lms" in self.mode.signature.members:
            sample(self.mode.mu_lms, in_gear("mu_lms", self.mu_lms) if self._alternates else mu)
        # A μ·e of zero keeps the update multipliers at rest.
        sample(self.mode.mu, mu if its_turn is None else Mux(its_turn, mu, 0))
        sample(self.mode.adapt, adapts)

        if leak := schedule.leak:
            leak_age = Signal(leak.period.bit_length())
            due_turn = leak_due = wire(m, "leak_due", leak_age == leak.period - 1)
            count(leak_age, counts, Mux(leak_due, 0, leak_age + 1))
            if leak.rounding_bits:
                leaks = Signal(leak.rounding_bits)
                count(leaks, counts & leak_due, leaks + 1)
                # The lowest clear bit of the count says whose turn it is.
                turn: Any = 1
                for bit, own in zip(leaks[::-1], leak.turns[1:], strict=True):
                    turn = Mux(bit, turn, own)
                due_turn = Mux(leak_due, wire(m, "leak_turn", turn), 0)
            sample(self.mode.leak, due_turn)
        return m
