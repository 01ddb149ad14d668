"""The level of x, as a normalised step needs it."""

from collections import defaultdict
from typing import Any

from amaranth import Module, Mux, Signal, Value, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...design.build import Array
from ...design.structure import Structure
from .. import signatures
from ..delay import SampleDelay
from ..fixed import kept, larger, magnitude, wire
from ..multiplier import Multiplier, add_products
from ..stages import Stages, registered
from ..words import split

_SQUARING = ("operands", "square")


class LevelMeter(wiring.Component):
    """The exact energy in the delay lines, and if it is wanted a bound on their peak.

    They include a sample `latency` clocks after its start, and hold until the next one's turn.
    """

    def __init__(self, structure: Structure, array: Array, with_peak: bool) -> None:
        self._lines, self._array, self._with_peak = structure.lines, array, with_peak
        self._stride = array.samples_per_beat * structure.lines.samples_per_symbol
        self._block = structure.peak_block // array.samples_per_beat
        self.latency = len(registered(array, (*_SQUARING, "accumulate")))
        bits = structure.formats.sample.bits
        level = signatures.outputs(
            energy=2 * bits - 1 + ceil_log2(len(structure.forward_weights)),
            **({"peak": bits - 1} if with_peak else {}),
        )
        super().__init__(
            {
                "samples": In(signatures.measured(structure, array.samples_per_beat)),
                "level": Out(level),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        stages = Stages(m, self._array)
        advance = stages.valid("valid", self.samples.start, *_SQUARING)
        measures = [(self.level.energy, *self._energy(m, advance))]
        if self._with_peak:
            measures.append((self.level.peak, *self._peak(m, stages, advance)))
        for port, register, next_value in measures:
            with m.If(advance):
                m.d.sync += register.eq(next_value)
            m.d.comb += port.eq(register if self.latency else next_value)
        return m

    @property
    def _parts(self) -> list[Value]:
        return [part for x in self.samples.x for part in split(x, self._lines.parts)]

    def _energy(self, m: Module, advance: Any) -> tuple[Signal, Signal]:
        # A beat's older samples may leave the delay lines a beat before its newer ones.
        by_stay: dict[int, list[Value]] = defaultdict(list)
        for place, x in enumerate(self._parts):
            age = self._stride - 1 - place * self._stride // len(self._parts)
            if age < self._lines.taps:
                square = Multiplier(len(x), len(x), registered(self._array, _SQUARING))
                m.submodules[f"square_{place}"] = square
                m.d.comb += [square.a.eq(x), square.b.eq(x)]
                by_stay[-((age - self._lines.taps) // self._stride)].append(square.product[:-1])

        changes: list[Value] = []
        for beats, (first, *others) in by_stay.items():
            suffix = "_later" * bool(changes)
            word = unsigned(len(first) + ceil_log2(len(others) + 1))
            total = first
            for count, other in enumerate(others, 2):
                total = add_products(m, f"squares_{count}{suffix}", total, other)
            entering = wire(m, f"entering{suffix}", total, word)
            # What leaves is exactly what entered, so the running sum cannot drift.
            leaving = SampleDelay(word, beats - 1, self._array.ram_style)
            m.submodules[f"leaving{suffix}"] = leaving
            m.d.comb += [leaving.advance.eq(advance), leaving.i.eq(entering)]
            changes.append(kept(m, f"energy_change{suffix}", entering - leaving.o))
        energy = Signal.like(self.level.energy, name="energy")
        return energy, wire(m, "next_energy", sum(changes, energy), energy.shape())

    def _peak(self, m: Module, stages: Stages, advance: Any) -> tuple[Signal, Signal]:
        """The peak over this block and the one before covers the whole line."""
        largest, *others = map(magnitude, self._parts)
        for channel, other in enumerate(others, 1):
            largest = wire(m, f"largest_{channel}", larger(largest, other))
        largest = stages.carry("largest", largest, *_SQUARING)

        age = Signal(range(self._block + 1), name="block_age")
        block, peak = (Signal.like(self.level.peak, name=name) for name in ("block_peak", "peak"))
        next_block = wire(m, "next_block_peak", larger(largest, Mux(age == 0, 0, block)))
        with m.If(advance):
            m.d.sync += [age.eq(Mux(age == self._block - 1, 0, age + 1)), block.eq(next_block)]
        return peak, wire(m, "next_peak", larger(largest, Mux(age == 0, block, peak)))
