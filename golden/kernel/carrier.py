"""The carrier loop."""

from typing import Any, NamedTuple

import numpy as np

from ...design.receiver import Carrier, LoopGains
from .arithmetic import flip, magnitude, round_half_up
from .compiler import inlined, integers

STATE = integers("phase", "frequency", "oldest")
_STEPS, _FRACTION = 2**Carrier.table_bits, Carrier.phasor.fraction
_PHASORS = Carrier.phasor.max * np.exp(1j * np.pi * np.arange(1, 2 * _STEPS, 2) / _STEPS)
_COSINES, _SINES = np.rint([_PHASORS.real, _PHASORS.imag]).astype(np.int64)


class Rule(NamedTuple):
    phase_mask: int
    table_shift: int
    top_frequency: int
    leak_shift: int
    tracking_phase: int
    tracking_frequency: int
    acquiring_phase: int
    acquiring_frequency: int
    steps: Any
    """A ring of the table's steps that are still to be used. It is empty with no carrier loop."""


def lower(rule: Carrier | None) -> Rule:
    rule = rule or Carrier(Carrier.table_bits, LoopGains(0, 0), LoopGains(0, 0), 0, lag=0)
    return Rule(
        phase_mask=2**rule.phase_bits - 1,
        table_shift=rule.phase_bits - rule.table_bits,
        top_frequency=2 ** (rule.frequency_bits - 1) - 1,
        leak_shift=rule.leak_shift,
        tracking_phase=rule.tracking.phase,
        tracking_frequency=rule.tracking.frequency,
        acquiring_phase=rule.acquiring.phase,
        acquiring_frequency=rule.acquiring.frequency,
        steps=np.zeros(rule.lag, np.int64),
    )


@inlined
def turned(rule: Rule, state: Any, i: int, q: int, sense: int) -> tuple[int, int]:
    step = rule.steps[state.oldest]
    cosine, sine = _COSINES[step], sense * _SINES[step]
    return (
        round_half_up(i * cosine - q * sine, _FRACTION),
        round_half_up(q * cosine + i * sine, _FRACTION),
    )


@inlined
def detect(i: int, q: int, target_i: int, target_q: int) -> int:
    """How far I and Q point anticlockwise from the diagonal of the target's quadrant."""
    return flip(q, target_i) - flip(i, target_q)


@inlined
def advance(rule: Rule, state: Any, error: int, acquiring: bool) -> None:
    if acquiring:
        push = error << rule.acquiring_phase
        change = (error << rule.acquiring_frequency) - (state.frequency >> rule.leak_shift)
    else:
        push, change = error << rule.tracking_phase, error << rule.tracking_frequency
    state.phase = (state.phase + state.frequency + push) & rule.phase_mask
    if magnitude(state.frequency + change) <= rule.top_frequency:
        state.frequency += change
    rule.steps[state.oldest] = state.phase >> rule.table_shift
    state.oldest = state.oldest + 1 if state.oldest + 1 < len(rule.steps) else 0
