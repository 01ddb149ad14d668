"""Keeps an equaliser's weights as they are while the link is idle."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.structure import Structure
from .. import signatures
from ..fixed import wire


class IdleDetector(wiring.Component):
    """`idle` is high once the symbols have long repeated."""

    def __init__(self, structure: Structure) -> None:
        assert structure.idle
        self._rule, sample = structure.idle, signatures.sample_word(structure)
        super().__init__({"valid": In(1), "symbol": In(sample), "idle": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, rule, symbol = Module(), self._rule, self.symbol
        symbols = Signal(rule.period * len(symbol))
        # The count starts again a symbol late, which keeps it off the long path of the comparison.
        repeated = Signal()
        count = Signal(range(rule.run + 1))
        repeats = wire(m, "repeats", Mux(repeated, count, 0))
        assert rule.run.bit_count() == 1
        m.d.comb += self.idle.eq(repeats[-1])
        with m.If(self.valid):
            m.d.sync += [
                symbols.eq(Cat(symbol, symbols)),
                repeated.eq(symbol.as_unsigned() == symbols[-len(symbol) :]),
                count.eq(repeats + ~self.idle),
            ]
        return m
