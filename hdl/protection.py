"""Protection against double talk: a held set of weights, and when to use, save or restore it."""

from types import SimpleNamespace
from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .datapath import Datapath
from .delay import delayed, strobes
from .error import Error
from .fixed import drop_bits, magnitude, shape, wire
from .normaliser import Level, log2
from .schedule import Schedule

# Logarithms count 32 to the octave, and the two trackers have this many bits below that.
_OCTAVE = 32
_FINE_BITS = 10
_WINS_BITS = 8
_CALM_BITS = 11


class Judge(wiring.Component):
    """Takes in the two errors at `valid`. The outputs change `latency` clocks later, and hold."""

    latency = 4

    def __init__(self, design: Design, level: Level) -> None:
        self._design = design
        sample = shape(design.formats.sample)
        super().__init__(
            {
                "valid": In(1),
                "restart": In(1),
                "e_adapting": In(sample),
                "e_held": In(sample),
                "energy": In(level.energy.shape()),
                "peak": In(level.peak.shape()),
                "protecting": Out(1),
                "settled": Out(1),
                "save": Out(1),
                "restore": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits = self._design.sample_bits
        deciding = strobes(m, "judging", self.valid, self.latency - 1)[-1]

        def average(name: str, error: Value, memory_bits: int) -> Signal:
            total = Signal(bits - 1 + memory_bits, name=name)
            with m.If(self.valid):
                m.d.sync += total.eq(total - total[memory_bits:] + magnitude(error))
            return total

        recent = average("recent_error", self.e_adapting, 5)
        adapting = average("adapting_error", self.e_adapting, 8)
        held = average("held_error", self.e_held, 8)
        better = delayed(m, "better", held > adapting + adapting[2:])
        much_better = delayed(m, "much_better", held > adapting + adapting[1:])
        far_better = delayed(m, "far_better", held > adapting.shift_left(2))
        worse = delayed(m, "worse", adapting > held + held[3:])
        far_end = delayed(m, "far_end", self.energy > self._design.regularisation_code >> 2)

        # `usual` follows the error over the far end's peak, and `floor` the error in pauses.
        top = _OCTAVE * (bits + 4)
        usual = Signal(signed(top.bit_length() + 1 + _FINE_BITS), init=5 * _OCTAVE << _FINE_BITS)
        floor = Signal(top.bit_length() + _FINE_BITS, init=top << _FINE_BITS)
        level = delayed(m, "log_recent", log2(m, "recent", recent))
        peak = delayed(m, "log_peak", log2(m, "peak", self.peak))
        excess = delayed(m, "excess", level - peak - drop_bits(usual, _FINE_BITS))
        above_floor = delayed(m, "above_floor", level - floor[_FINE_BITS:])
        rise = wire(m, "rise", Mux(far_better, 64, Mux(much_better, 6, far_end)))

        wins, calm = Signal(_WINS_BITS), Signal(_CALM_BITS + 1)
        is_calm = wire(m, "is_calm", excess < _OCTAVE)
        alarm = wire(m, "alarm", (excess >= 3 * _OCTAVE) & (above_floor >= _OCTAVE))
        saving = wire(m, "saving", is_calm & better & wins.all())
        next_calm = wire(m, "next_calm", Mux(is_calm & ~saving, calm + ~calm[-1], 0), calm.shape())
        m.d.comb += self.settled.eq(calm[-1])
        with m.If(deciding):
            m.d.sync += [
                usual.eq(usual + Mux(excess[-1], -24, rise)),
                floor.eq(floor + Mux(above_floor[-1], -512, 2)),
                wins.eq(Mux(is_calm & better, wins + 1, 0)),
                calm.eq(next_calm),
                self.protecting.eq(alarm | (self.protecting & ~saving & ~next_calm[-1])),
                self.save.eq(saving),
                self.restore.eq(worse),
            ]
            with m.If(saving):
                m.d.sync += held.eq(adapting)
            with m.If(worse):
                m.d.sync += adapting.eq(held)
        with m.If(self.restart):
            state = (recent, adapting, held, usual, floor, wins, calm, self.protecting)
            m.d.sync += [register.eq(register.init) for register in state]
        return m


def add_protection(
    m: Module,
    design: Design,
    datapath: Datapath,
    schedule: Schedule,
    level: Level,
    error: Error,
    error_valid: Value,
) -> tuple[Any, Value]:
    """Adds the held weights' error and a `Judge` to a folded core.

    Returns the outputs of `error` or of its held twin, as the judge says, and the step to take.
    """
    m.submodules.held_error = held = Error(design)
    m.submodules.judge = judge = Judge(design, level)
    m.d.comb += [
        held.total.eq(datapath.held_total),
        held.d.eq(error.d),
        held.train.eq(error.train),
        judge.valid.eq(error_valid & schedule.adapt),
        judge.restart.eq(datapath.restart),
        judge.e_adapting.eq(error.e),
        judge.e_held.eq(held.e),
        judge.energy.eq(level.energy),
        judge.peak.eq(level.peak),
        datapath.save.eq(judge.save),
        datapath.restore.eq(judge.restore),
        datapath.protecting.eq(judge.protecting),
    ]
    shown = {
        name: wire(
            m, f"shown_{name}", Mux(judge.protecting, *(getattr(e, name) for e in (held, error)))
        )
        for name in ("y", "e", "decision", "y_clipped", "e_clipped")
    }
    step = wire(m, "settled_step", Mux(judge.settled, schedule.step[1:], schedule.step))
    return SimpleNamespace(**shown, protecting=judge.protecting), step
