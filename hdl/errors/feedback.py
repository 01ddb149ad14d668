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
from ...design.structure import Sliced, Structure
from .. import signatures
from ..fixed import add_with_carry, drop_bits, flip, kept, overflows, round_half_up, shape, wire
from ..roles import Role, attributes
from ..sample_queue import sample_queue
from ..stages import Stages, delayed
from ..words import joined, named_parts, split, suffixes
from .sliced import nearest

_MOST_SHIFTED_COPIES = 2


def symbol_bits(structure: Structure) -> int:
    """For one axis: which of the sizes it has, and above that whether it is negative."""
    assert structure.feedback
    return ceil_log2(len(structure.feedback.sizes)) + 1


def symbol_of(m: Module, name: str, structure: Structure, values: Sequence[Value]) -> Value:
    """For the levels nearest to these parts."""
    rule, bits, slicer = structure.feedback, symbol_bits(structure), structure.error
    assert rule
    assert isinstance(slicer, Sliced)
    codes = [Const(rule.sizes.index(abs(n)) | (n < 0) << bits - 1, bits) for n in rule.multiples]
    named = zip(suffixes(len(values)), values, strict=True)
    return Cat(nearest(m, name + suffix, value, slicer.levels, codes) for suffix, value in named)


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
        self._adapt(m, weights, symbols[-rule.taps :])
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
        outcomes = [
            [
                drop_bits(each, shift)
                for each in self._multiples(m, f"weight_{tap}{s}", drop_bits(w, guard_bits))
            ]
            for s, w in zip(suffixes(self._parts), weight, strict=True)
        ]
        if self._parts == 1:
            return [wire(m, f"term_{tap}", _selected(outcomes[0], symbol))]
        (w_i, w_q), (i, q) = outcomes, split(symbol, 2)
        return [
            kept(m, f"term_{tap}", _selected(w_i, i) + ~_selected(w_q, q)),
            kept(m, f"term_{tap}_q", _selected(w_i, q) + _selected(w_q, i)),
        ]

    def _multiples(self, m: Module, name: str, value: Value) -> list[Value]:
        """`value` × each size. Only a size with many bits set takes a multiplier."""
        like, multiples = signed(len(value) + self._rule.sizes[-1].bit_length()), []
        for size in self._rule.sizes:
            copies = [drop_bits(value, -bit) for bit in range(size.bit_length()) if size >> bit & 1]
            if len(copies) <= _MOST_SHIFTED_COPIES:
                product = reduce(add, copies) if copies else Const(0, like)
            elif (size + 1).bit_count() == 1:
                product = drop_bits(value, -size.bit_length()) - value
            else:
                product = value * size
            multiples.append(wire(m, f"{name}_times_{size}", product, like))
        return multiples

    def _adapt(self, m: Module, weights: list[list[Signal]], symbols: list[Signal]) -> None:
        rule, error, stages = self._rule, self.error, Stages(m, self._array)
        multiply, round_ = rule.gain_stages
        gains = []
        for suffix, e in named_parts(error.e, self._parts):
            product = stages.end(f"product{suffix}", e * error.mu, multiply)
            gain = round_half_up(m, f"plus_half{suffix}", product, rule.gain_shift)
            gains.append(stages.end(f"gain{suffix}", gain, round_))
        blind = self._structure.blind
        again = [stages.end("again", error.acquiring, *rule.gain_stages)] if blind else []
        arrives = stages.valid("valid", error.valid, *rule.gain_stages)
        samples = rule.update_delay - len(rule.tap_stages)
        oldest = sample_queue(m, Cat(gains, again), arrives, self.start, samples)
        due = delayed(m, "gain_after_queue", oldest, enable=self.start)
        outcomes = [
            self._multiples(m, f"gain{suffix}", gain)
            for suffix, gain in named_parts(due[: len(Cat(gains))], self._parts)
        ]

        adapts = Signal(rule.update_delay)
        with m.If(self.start):
            m.d.sync += adapts.eq(Cat(self.adapt, adapts))
        with m.If(signatures.replacing(self.event)):
            m.d.sync += adapts.eq(0)
        lands, restarts = wire(m, "lands", self.start & adapts[-1]), self.event.restart
        if blind:
            start_again = delayed(m, "again_after_select", due[-1], enable=self.start)
            lands, restarts = lands & ~start_again, restarts | (lands & start_again)

        initial = iter(self._structure.initial_weights[len(self._structure.forward_weights) :])
        refusals = []
        for weight, symbol in zip(weights, symbols, strict=True):
            for w, change in zip(
                weight, self._changes(m, weight[0].name, outcomes, symbol), strict=True
            ):
                held = (
                    delayed(m, f"{w.name}_{name}_after_select", value, enable=self.start)
                    for name, value in zip(("change", "carry"), change, strict=True)
                )
                wanted = add_with_carry(m, f"{w.name}_sum", w, *held)
                refusals.append(over := wire(m, f"{w.name}_overflows", overflows(wanted, len(w))))
                with m.If(lands & ~over):
                    m.d.sync += w.eq(wanted)
                with m.If(restarts):
                    m.d.sync += w.eq(next(initial))
        refused = Signal(len(refusals), name="refusals")
        m.d.sync += refused.eq(Mux(lands, Cat(refusals), 0))
        m.d.comb += self.refused.eq(refused.any())

    def _changes(
        self, m: Module, name: str, gain: list[list[Value]], symbol: Value
    ) -> list[tuple[Value, Value]]:
        """The gain × the symbol's conjugate. Each part is short by its carry, which completes a
        two's complement."""
        if self._parts == 1:
            return [(_selected(gain[0], symbol), symbol[-1])]
        (g_i, g_q), (i, q) = gain, split(symbol, 2)
        return [
            (
                add_with_carry(m, f"{name}_change", _selected(g_i, i), _selected(g_q, q), i[-1]),
                q[-1],
            ),
            (
                add_with_carry(m, f"{name}_change_q", _selected(g_q, i), ~_selected(g_i, q), i[-1]),
                ~q[-1],
            ),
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


def _selected(outcomes: Sequence[Value], symbol: Value) -> Value:
    """The outcome for the symbol's size, or its ones' complement if the symbol is negative."""
    for bit in symbol[:-1]:
        pairs = zip(outcomes[::2], outcomes[1::2], strict=False)
        outcomes = [
            *(Mux(bit, odd, even) for even, odd in pairs),
            *outcomes[len(outcomes) // 2 * 2 :],
        ]
    return flip(outcomes[0], symbol[-1])
