"""When to trust a two-path filter's background weights, and when its foreground ones."""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ...design import Format
from ..fixed import drop_bits, kept, magnitude, shape, wire
from ..stages import delayed, valid_pipeline
from .logarithm import log2

# Logarithms count 32 to the octave, and the two trackers have this many bits below that.
_OCTAVE = 32
_FINE_BITS = 10
_WINS_BITS = 8
_SINGLE_TALK_BITS = 11
_STAGES = ("average", "compare", "excess", "decide")


class DoubleTalkDetector(wiring.Component):
    """Compares the two paths' errors with each other and with the far end's level, and says which
    weights to use, to save or to restore.

    It takes in the errors at `valid`. The outputs change `latency` clocks later, and hold.
    """

    latency = len(_STAGES)

    def __init__(self, sample: Format, level: Signature, regularisation: int) -> None:
        self._bits, self._regularisation = sample.bits, regularisation
        super().__init__(
            {
                "valid": In(1),
                "restart": In(1),
                "background_e": In(shape(sample)),
                "foreground_e": In(shape(sample)),
                "level": In(level),
                "protecting": Out(1),
                "settled": Out(1),
                "save": Out(1),
                "restore": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        deciding = valid_pipeline(m, "valid", self.valid, _STAGES[:-1])[-1]

        def average(name: str, error: Value, memory_bits: int) -> Signal:
            total = Signal(self._bits - 1 + memory_bits, name=name)
            change = kept(m, f"{name}_change", magnitude(error) - total[memory_bits:])
            with m.If(self.valid):
                m.d.sync += total.eq(total + change)
            return total

        recent = average("recent_error", self.background_e, 5)
        background = average("background_error", self.background_e, 8)
        foreground = average("foreground_error", self.foreground_e, 8)
        better = delayed(m, "better", foreground > background + background[2:])
        much_better = delayed(m, "much_better", foreground > background + background[1:])
        far_better = delayed(m, "far_better", foreground > background.shift_left(2))
        worse = delayed(m, "worse", background > foreground + foreground[3:])
        far_end = delayed(m, "far_end", self.level.energy > self._regularisation >> 2)

        # `usual` follows the error over the far end's peak, and `floor` the error in pauses.
        top = _OCTAVE * (self._bits + 4)
        usual = Signal(signed(top.bit_length() + 1 + _FINE_BITS), init=5 * _OCTAVE << _FINE_BITS)
        floor = Signal(top.bit_length() + _FINE_BITS, init=top << _FINE_BITS)
        level = delayed(m, "log_recent", log2(m, "recent", recent))
        peak = delayed(m, "log_peak", log2(m, "peak", self.level.peak))
        excess = delayed(m, "excess", level - peak - drop_bits(usual, _FINE_BITS))
        above_floor = delayed(m, "above_floor", level - floor[_FINE_BITS:])
        rise = wire(m, "rise", Mux(far_better, 64, Mux(much_better, 6, far_end)))

        wins, single_talk = Signal(_WINS_BITS), Signal(_SINGLE_TALK_BITS + 1)
        quiet = wire(m, "near_end_quiet", excess < _OCTAVE)
        double_talk = wire(m, "double_talk", (excess >= 3 * _OCTAVE) & (above_floor >= _OCTAVE))
        saving = wire(m, "saving", quiet & better & wins.all())
        longer = Mux(quiet & ~saving, single_talk + ~single_talk[-1], 0)
        longer = wire(m, "next_single_talk", longer, single_talk.shape())
        m.d.comb += self.settled.eq(single_talk[-1])
        with m.If(deciding):
            m.d.sync += [
                usual.eq(usual + Mux(excess[-1], -24, rise)),
                floor.eq(floor + Mux(above_floor[-1], -512, 2)),
                wins.eq(Mux(quiet & better, wins + 1, 0)),
                single_talk.eq(longer),
                self.protecting.eq(double_talk | (self.protecting & ~saving & ~longer[-1])),
                self.save.eq(saving),
                self.restore.eq(worse),
            ]
            with m.If(saving):
                m.d.sync += foreground.eq(background)
            with m.If(worse):
                m.d.sync += background.eq(foreground)
        with m.If(self.restart):
            state = recent, background, foreground, usual, floor, wins, single_talk, self.protecting
            m.d.sync += [register.eq(register.init) for register in state]
        return m
