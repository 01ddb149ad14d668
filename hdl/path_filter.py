"""The core's copy of the secondary path."""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design.build import RamStyle
from ..design.secondary_path import COEFFICIENT_BITS
from ..design.structure import Structure
from . import signatures
from .delay import ram
from .fixed import drop_bits, lookup, saturate, wire
from .multiplier import Multiplier
from .stages import delayed, valid_pipeline

_MULTIPLYING = ("operands", "multiply")


class PathFilter(wiring.Component):
    """Filters x through the secondary path, with one multiplier.

    Only the first coefficient meets the new sample, so `filtered` comes a few clocks after it,
    however long the path is. The others follow, for the next sample, while `busy` is high.
    """

    def __init__(self, structure: Structure, style: RamStyle) -> None:
        self._style = style
        assert structure.lines.path
        self._path, self._sample = structure.lines.path, structure.formats.sample
        samples = signatures.samples(structure)
        filtered = samples if structure.step.follows_level else signatures.only(samples, "x")
        super().__init__({"samples": In(samples), "filtered": Out(filtered), "busy": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, path, start = Module(), self._path, self.samples.start
        (x,), (first, *rest) = self.samples.x, path.coefficients
        age = Signal(ceil_log2(len(rest)))
        with m.If(self.busy):
            m.d.sync += [age.eq(age + 1), self.busy.eq(age != len(rest) - 1)]
        with m.If(start):
            m.d.sync += [age.eq(0), self.busy.eq(1)]

        rest += [0] * ((1 << len(age)) - len(rest))
        coefficient = delayed(m, "coefficient", lookup(rest, age, COEFFICIENT_BITS).as_signed())
        multiplier = m.submodules.multiplier = Multiplier(len(x), COEFFICIENT_BITS, _MULTIPLYING)
        earlier, is_there = self._history(m, x, age)
        m.d.comb += [
            multiplier.a.eq(Mux(start, x, earlier)),
            multiplier.b.eq(Mux(start, first, coefficient)),
        ]
        summed = valid_pipeline(m, "start", start, (*_MULTIPLYING, "accumulate"))[-1]
        adding = valid_pipeline(m, "valid", wire(m, "taking", start | is_there), _MULTIPLYING)[-1]

        # Starting from a half rounds the sum.
        half = 1 << path.shift - 1
        bits = (path.largest_sum(self._sample) + half).bit_length() + 1
        bits = max(bits, len(multiplier.product), path.shift + len(x))
        total = Signal(signed(bits), init=half)
        fitted, _ = saturate(m, "filtered", drop_bits(total, path.shift), len(x))
        with m.If(adding):
            m.d.sync += total.eq(total + multiplier.product)
        with m.If(summed):
            m.d.sync += [total.eq(half), self.filtered.x[0].eq(fitted)]
        if "start" in self.filtered.signature.members:
            m.d.sync += self.filtered.start.eq(summed)
        return m

    def _history(self, m: Module, x: Signal, age: Signal) -> tuple[Value, Value]:
        """A clock later: the x of that age, and whether there has been one since reset."""
        m.submodules.ring = ring = ram(x.shape(), 1 << len(age), self._style)
        write, read = ring.write_port(), ring.read_port()
        free, address = (Signal.like(age, name=name) for name in ("free", "address"))
        filled, written = (Signal(name=name) for name in ("filled", "written"))
        m.d.comb += [
            write.addr.eq(free),
            write.data.eq(x),
            write.en.eq(self.samples.start),
            read.addr.eq(address),
            read.en.eq(self.busy),
        ]
        with m.If(self.busy):
            m.d.sync += [address.eq(address - 1), written.eq(written & (filled | address.any()))]
        with m.If(self.samples.start):
            m.d.sync += [
                free.eq(free + 1),
                filled.eq(filled | free.all()),
                address.eq(free),
                written.eq(1),
            ]
        return read.data, valid_pipeline(m, "there", self.busy & written, ["read"])[-1]
