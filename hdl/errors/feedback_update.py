"""LMS for the feedback's weights, each of which adds the gain × a past symbol."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value

from ...design.structure import Structure
from .. import signatures
from ..fixed import add_with_carry, overflows, round_half_up, wire
from ..sample_queue import sample_queue
from ..stages import Stages, delayed
from ..words import named_parts, split
from .symbols import multiples, selected

Tap = tuple[list[Signal], Signal]
"""The parts of a weight, and the symbol that it multiplied when the error was made."""


def adapt(m: Module, ports: Any, structure: Structure, stages: Stages, taps: Sequence[Tap]) -> None:
    """`ports` are those of the feedback."""
    rule, error, parts = structure.feedback, ports.error, structure.parts
    assert rule
    multiply, round_ = rule.gain_stages
    gains = []
    for suffix, e in named_parts(error.e, parts):
        product = stages.end(f"product{suffix}", e * error.mu, multiply)
        gain = round_half_up(m, f"plus_half{suffix}", product, rule.gain_shift)
        gains.append(stages.end(f"gain{suffix}", gain, round_))
    blind = structure.blind
    again = [stages.end("again", error.acquiring, *rule.gain_stages)] if blind else []
    arrives = stages.valid("valid", error.valid, *rule.gain_stages)
    samples = rule.update_delay - len(rule.tap_stages)
    oldest = sample_queue(m, Cat(gains, again), arrives, ports.start, samples)
    due = delayed(m, "gain_after_queue", oldest, enable=ports.start)
    outcomes = [
        multiples(m, f"gain{suffix}", gain, rule.sizes)
        for suffix, gain in named_parts(due[: len(Cat(gains))], parts)
    ]

    adapts = Signal(rule.update_delay)
    with m.If(ports.start):
        m.d.sync += adapts.eq(Cat(ports.adapt, adapts))
    with m.If(signatures.replacing(ports.event)):
        m.d.sync += adapts.eq(0)
    lands, restarts = wire(m, "lands", ports.start & adapts[-1]), ports.event.restart
    if blind:
        start_again = delayed(m, "again_after_select", due[-1], enable=ports.start)
        lands, restarts = lands & ~start_again, restarts | (lands & start_again)

    initial = iter(structure.initial_weights[len(structure.forward_weights) :])
    refusals = []
    for weight, symbol in taps:
        for w, change in zip(weight, _changes(m, weight[0].name, outcomes, symbol), strict=True):
            held = (
                delayed(m, f"{w.name}_{name}_after_select", value, enable=ports.start)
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
    m.d.comb += ports.refused.eq(refused.any())


def _changes(
    m: Module, name: str, gain: list[list[Value]], symbol: Value
) -> list[tuple[Value, Value]]:
    """The gain × the symbol's conjugate. Each part is short by its carry, which completes a
    two's complement."""
    if len(gain) == 1:
        return [(selected(gain[0], symbol), symbol[-1])]
    (g_i, g_q), (i, q) = gain, split(symbol, 2)
    return [
        (
            add_with_carry(m, f"{name}_change", selected(g_i, i), selected(g_q, q), i[-1]),
            q[-1],
        ),
        (
            add_with_carry(m, f"{name}_change_q", selected(g_q, i), ~selected(g_i, q), i[-1]),
            ~q[-1],
        ),
    ]
