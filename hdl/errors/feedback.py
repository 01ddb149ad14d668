"""Decision feedback at a symbol a clock, with no multiplier in any tap.

    forward ─▶ + ─▶ slicer ─┬─▶ select ─▶ first ──▶ back to the adder, with the tail
                            ▼      ▲
                         symbols   the first weight × each level, formed ahead
                            └─▶ the other taps, in transposed form ─▶ tail

Only the first tap closes in one clock. Every register here moves once a symbol.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add, or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...design.build import Build
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, kept, shape, wire
from ..roles import Role, attributes
from ..stages import Stages, delayed
from ..words import joined, named_parts, split, suffixes
from .feedback_update import adapt
from .symbols import multiples, selected, symbol_bits, symbol_of


class DecisionFeedback(wiring.Component):
    """Adds the taps on past symbols to `forward`. A stage later that is `y`, before its limit.

    While `train` is high the symbol is `trained`, and otherwise the decision. `error` comes back
    some stages later, with the step that it takes.
    """

    def __init__(self, structure: Structure, build: Build, forward_bits: int) -> None:
        assert structure.feedback
        self._structure, self._rule, self._array = structure, structure.feedback, build.array
        rule, formats, self._parts = self._rule, structure.formats, structure.parts
        term_bits = formats.coefficient.bits + rule.sizes[-1].bit_length() - rule.term_shift
        self._sum = signed(max(term_bits, 1) + ceil_log2(rule.taps * self._parts))
        self._y_bits = max(forward_bits, self._sum.width - rule.fine_bits) + 1
        sample = signatures.sample_word(structure)
        error = {"e": sample, "mu": structure.step.mu_bits} | dict.fromkeys(
            ["acquiring"] * bool(structure.blind), 1
        )
        event = signatures.event(structure, build.weight_access)
        self._access = build.weight_access
        super().__init__(
            {
                "start": In(1),
                "forward": In(self._parts * forward_bits),
                "train": In(1),
                "trained": In(self._parts * symbol_bits(structure)),
                "adapt": In(1),
                "y": Out(self._parts * self._y_bits),
                "error": In(signatures.outputs(valid=1, **error)),
                "event": In(signatures.only(event, "restart", "load", "read", "address", "wdata")),
                **({"rdata": Out(shape(formats.weight))} if self._access else {}),
                "refused": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, rule, attrs = Module(), self._rule, attributes(Role.WEIGHT_REGISTER)
        weights = [
            [
                Signal(
                    shape(self._structure.formats.weight),
                    name=f"weight_{tap}{suffix}",
                    reset_less=True,
                    attrs=attrs,
                )
                for suffix in suffixes(self._parts)
            ]
            for tap in range(1, rule.taps + 1)
        ]
        history = range(1, rule.taps + rule.update_delay)
        symbols = [Signal.like(self.trained, name=f"symbol_{age}") for age in history]
        self._filter(m, weights, symbols)
        taps = list(zip(weights, symbols[-rule.taps :], strict=True))
        adapt(m, self, self._structure, Stages(m, self._array), taps)
        if self._access:
            self._access_weights(m, [w for tap in weights for w in tap])
        return m

    def _filter(self, m: Module, weights: list[list[Signal]], symbols: list[Signal]) -> None:
        rule, names = self._rule, suffixes(self._parts)
        sums = [
            [Signal(self._sum, name=f"sum_{tap}{s}") for s in names]
            for tap in range(1, rule.taps + 1)
        ]
        ys = []
        for part, (suffix, forward) in enumerate(named_parts(self.forward, self._parts)):
            # The half below the forward sum rounds y.
            fine = Cat(Const(1 << rule.fine_bits - 1, rule.fine_bits), forward).as_signed()
            total = reduce(add, (tap[part] for tap in sums[1::-1]), fine)
            ys.append(
                wire(m, f"y_now{suffix}", drop_bits(total, rule.fine_bits), signed(self._y_bits))
            )
        symbol = wire(
            m, "symbol", Mux(self.train, self.trained, symbol_of(m, "nearest", self._structure, ys))
        )
        y = joined(ys)
        if self._array.registered:
            y = delayed(m, f"y_after_{rule.stages[0]}", y, enable=self.start)
        m.d.comb += self.y.eq(y)

        moves = [
            later.eq(earlier) for earlier, later in zip([symbol, *symbols], symbols, strict=False)
        ]
        for tap, (weight, own) in enumerate(zip(weights, sums, strict=True)):
            terms = self._terms(m, tap + 1, weight, symbols[0] if tap else symbol)
            if 0 < tap < rule.taps - 1:
                terms = [term + later for term, later in zip(terms, sums[tap + 1], strict=True)]
            moves += [register.eq(term) for register, term in zip(own, terms, strict=True)]
        with m.If(self.start):
            m.d.sync += moves

    def _terms(self, m: Module, tap: int, weight: Sequence[Value], symbol: Value) -> list[Value]:
        guard_bits, shift = self._structure.formats.guard_bits, self._rule.term_shift
        sizes = self._rule.sizes
        outcomes = [
            [
                drop_bits(each, shift)
                for each in multiples(m, f"weight_{tap}{s}", drop_bits(w, guard_bits), sizes)
            ]
            for s, w in zip(suffixes(self._parts), weight, strict=True)
        ]
        if self._parts == 1:
            return [wire(m, f"term_{tap}", selected(outcomes[0], symbol))]
        (w_i, w_q), (i, q) = outcomes, split(symbol, 2)
        return [
            kept(m, f"term_{tap}", selected(w_i, i) + ~selected(w_q, q)),
            kept(m, f"term_{tap}_q", selected(w_i, q) + selected(w_q, i)),
        ]

    def _access_weights(self, m: Module, weights: Sequence[Signal]) -> None:
        event, addressed = self.event, []
        for address, w in enumerate(weights, len(self._structure.forward_weights)):
            hit = wire(m, f"{w.name}_addressed", event.address == address)
            addressed.append(Mux(hit, w, 0))
            with m.If(event.load & hit):
                m.d.sync += w.eq(event.wdata)
        with m.If(event.read):
            m.d.sync += self.rdata.eq(reduce(or_, addressed))
