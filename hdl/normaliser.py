"""μ·e over the delay line's energy, with no divider: logarithms in 32nds of an octave subtract."""

import math
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design import Design
from .delay import SampleDelay, carried, delayed, stage, strobes
from .fixed import lookup, magnitude, overflows, shape, wire
from .gain import finish_gain, gain_ports
from .tap import Multiplier

_LOGARITHMS = [round(math.log2(mantissa / 32) * 32) for mantissa in range(32, 64)]
_MANTISSAS = [round(2 ** (6 + steps / 32)) for steps in range(32)]


class Level(wiring.Component):
    """The exact energy in the delay lines, and a bound on their peak.

    Both include the sample at `start` after `latency` clocks, and hold until the next one's turn.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self.latency = 0 if design.architecture == "parallel" else 3
        super().__init__(
            {
                "start": In(1),
                "x": In(shape(design.formats.sample)).array(design.inputs),
                "energy": Out(2 * design.sample_bits - 1 + ceil_log2(design.total_taps)),
                "peak": Out(design.sample_bits - 1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, bits, registered = self._design, self._design.sample_bits, self.latency > 0
        squares, largest = [], magnitude(self.x[0])
        for channel, x in enumerate(self.x):
            m.submodules[f"square_{channel}"] = square = Multiplier(bits, bits, 2 * registered)
            m.d.comb += [square.a.eq(x), square.b.eq(x)]
            squares.append(square.product[:-1])
            if channel:
                largest = wire(m, f"largest_{channel}", _larger(largest, magnitude(x)))
        entering = unsigned(len(squares[0]) + ceil_log2(design.inputs))
        entering = wire(m, "entering", sum(squares[1:], squares[0]), entering)
        largest = delayed(m, "largest", largest, 2 * registered * (design.timing.update_delay > 0))
        advance = strobes(m, "squaring", self.start, 2 * registered)[-1]

        # What leaves is exactly what entered, so the running sum cannot drift.
        m.submodules.leaving = leaving = SampleDelay(entering.shape(), design.taps - 1)
        m.d.comb += [leaving.advance.eq(advance), leaving.i.eq(entering)]
        energy = Signal.like(self.energy, name="running_energy")
        next_energy = wire(m, "next_energy", energy + entering - leaving.o, energy.shape())

        # The peak over this block of `taps` samples and the one before covers the whole line.
        age = Signal(range(design.taps + 1), name="block_age")
        block, peak = (
            Signal.like(self.peak, name="block_peak"),
            Signal.like(self.peak, name="bound"),
        )
        next_block = wire(m, "next_block_peak", _larger(largest, Mux(age == 0, 0, block)))
        next_peak = wire(m, "next_bound", _larger(largest, Mux(age == 0, block, peak)))
        with m.If(advance):
            m.d.sync += [
                energy.eq(next_energy),
                age.eq(Mux(age == design.taps - 1, 0, age + 1)),
                block.eq(next_block),
                peak.eq(next_peak),
            ]
        m.d.comb += [
            self.energy.eq(energy if registered else next_energy),
            self.peak.eq(peak if registered else next_peak),
        ]
        return m


class NormalisedGain(wiring.Component):
    """`gain` follows all the inputs by `latency` clocks.

    A folded core's inputs hold, and all but `e` come early: `term_sum` by two clocks and the rest
    by four. It spends those clocks on further registers.
    """

    def __init__(self, design: Design, level: Level, datapath: Any) -> None:
        self._design = design
        self.latency = 0 if design.architecture == "parallel" else 5
        super().__init__(
            {
                **gain_ports(design),
                "lms_step": In(1),
                "energy": In(level.energy.shape()),
                "peak": In(level.peak.shape()),
                "weight_sum": In(datapath.weight_sum.shape()),
                "term_sum": In(datapath.term_sum.shape()),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, formats, registered = self._design, self._design.formats, self.latency > 0

        def spare(name: str, value: Value) -> Value:
            return stage(m, name, value, design.architecture == "folded")

        def log(name: str, value: Value) -> Value:
            return stage(m, f"log_{name}", log2(m, name, value), registered)

        delta, fraction = design.regularisation_code, formats.coefficient.fraction
        energy = log("energy", spare("energy_and_delta", self.energy + delta))
        divisor = energy - 64 * formats.sample.fraction
        if design.update != "lms":
            epsilons = max(design.total_taps * 2**fraction // 2**design.epsilon_shift, 1)
            weights = log("weights", spare("weights_and_epsilons", self.weight_sum + epsilons))
            # δ's share stops growing at Σ|w| = 8.
            loud = 32 * (fraction + 3)
            regularised = spare("regularised", energy + Mux(weights > loud, loud, weights))
            bare = spare("bare", log("bare_energy", self.energy) + weights)
            mean = wire(m, "larger_product", _larger(regularised, bare))
            mean -= 32 * (2 * formats.sample.fraction + fraction) + _constant_log2(
                design.total_taps
            )
            floor = log("peak", self.peak) + log("terms", self.term_sum)
            floor -= 32 * (formats.sample.fraction + formats.term.fraction + 2)
            proportionate = _larger(spare("mean_divisor", mean), spare("floor", floor))
            divisor = Mux(carried(m, design, "was_lms", self.lms_step, 1), divisor, proportionate)
        ratio = stage(m, "log_ratio", log("step", self.step) - divisor, registered)

        # Past these shifts every product rounds to zero, or saturates.
        lowest, highest = design.sample_bits + 8, -design.weight_bits
        shift = wire(m, "shift_down", design.steps.gain_shift + 6 - ratio[5:].as_signed())
        shift_up = Mux(shift > lowest, 0, Mux(shift < highest, lowest - highest, lowest - shift))
        shift_up = wire(m, "shift_up", shift_up, unsigned((lowest - highest).bit_length()))
        shift_up = delayed(m, "shift_held", shift_up, 2 * registered)

        silent = carried(m, design, "was_silent", (self.energy < delta >> 8) | (self.step == 0), 2)
        m.submodules.multiplier = multiplier = Multiplier(design.sample_bits, 8, 2 * registered)
        m.d.comb += [
            multiplier.a.eq(carried(m, design, "e_held", self.e, 2)),
            multiplier.b.eq(Mux(silent, 0, lookup(_MANTISSAS, ratio[:5], 7))),
        ]
        scaled = signed(len(multiplier.product) + lowest - highest)
        scaled = spare("scaled", wire(m, "shifted", multiplier.product << shift_up, scaled))
        # Two bits stand in for all those past the gain's range, to shorten the rounding's carry.
        kept = lowest + design.weight_bits + 1
        narrowed = Cat(scaled[:kept], scaled[-1] ^ overflows(scaled, kept), scaled[-1]).as_signed()
        finish_gain(m, self, wire(m, "narrowed", narrowed), lowest, registered)
        return m


def _larger(a: Value, b: Value) -> Value:
    return Mux(a > b, a, b)


def log2(m: Module, name: str, value: Value) -> Value:
    """32·log₂ from a leading-zero count and the five bits after the leading one; 0 counts as 1."""
    padded = wire(m, f"{name}_value", Cat(Const(0, 5), value, Const(0, -len(value) % 8)))

    def highest(label: str, present: list[Value], options: list[Value]) -> Value:
        """The last option that is present, else the first, by a tree of muxes."""
        if len(options) == 1:
            return options[0]
        half = len(options) // 2
        low = highest(f"{label}l", present[:half], options[:half])
        high = highest(f"{label}h", present[half:], options[half:])
        return wire(m, label, Mux(Cat(present[half:]).any(), high, low))

    # First the leading byte, with the five bits below it, and then the leading bit in that.
    count = len(padded) // 8
    present = [wire(m, f"{name}_in_byte_{n}", padded[8 * n + 5 :][:8].any()) for n in range(count)]
    options = [Cat(padded[8 * n :][:13], Const(n, ceil_log2(count))) for n in range(count)]
    byte = highest(f"{name}_byte_", present, options)
    options = [Cat(byte[n : n + 5], Const(n, 3)) for n in range(8)]
    bit = highest(f"{name}_bit_", list(byte[5:13]), options)
    return Cat(lookup(_LOGARITHMS, bit[:5], 5), bit[5:], byte[13:])


def _constant_log2(value: int) -> int:
    digits = f"{value:b}"
    return 32 * (len(digits) - 1) + _LOGARITHMS[int(digits[1:].ljust(5, "0")[:5], 2)]
