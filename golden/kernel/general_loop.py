"""The loop for complex samples, several samples a symbol, signs and all that surrounds a slicer.

It is compiled once, for all of them. A real core's Q is 0.
"""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Normalised, Structure
from . import backoff, blind, carrier, errors, feedback, idle, level, schedule, steps, updates
from . import general_taps as taps
from .arithmetic import clip, round_half_even, round_half_up, sign
from .compiler import cached, inlined
from .state import Block, Core, Flag
from .state import lower as lower_core

_STATE = np.dtype([("blind", blind.STATE), ("carrier", carrier.STATE)])


class General(NamedTuple):
    """What this loop needs beside a `Core`."""

    parts: int
    entering: int
    """The codes of x in a symbol."""
    normalises: bool
    forward_max: int
    sample_fraction: int
    blind: blind.Rule
    carrier: carrier.Rule
    feedback: feedback.Rule
    state: Any


def is_needed(structure: Structure) -> bool:
    several = structure.lines.columns > structure.lines.inputs
    return bool(several or structure.update.uses_signs or structure.blind or structure.feedback)


def lower(structure: Structure) -> tuple[Core, General]:
    core = lower_core(structure, np.int64)
    return core._replace(step=core.step._replace(normalises=None, backs_off=None)), General(
        parts=structure.parts,
        entering=structure.lines.columns,
        normalises=isinstance(structure.step, Normalised),
        forward_max=structure.forward_format.max,
        sample_fraction=structure.formats.sample.fraction,
        blind=blind.lower(structure.blind),
        carrier=carrier.lower(structure.carrier),
        feedback=feedback.lower(structure),
        state=np.zeros(1, _STATE),
    )


def restart(general: General) -> None:
    blind.restart(general.blind, general.state["blind"])
    general.state["carrier"].fill(0)
    general.carrier.steps.fill(0)
    general.feedback.weights[:] = general.feedback.initial


@inlined
def _output(core: Core, general: General, i: int, q: int, counts: Any) -> tuple[int, int]:
    """From the sums of the terms to y."""
    sum_i, sum_q = round_half_up(i, core.y_shift), round_half_up(q, core.y_shift)
    i, q = clip(sum_i, general.forward_max), clip(sum_q, general.forward_max)
    limited = i != sum_i or q != sum_q
    if len(general.carrier.steps):
        i, q = carrier.turned(general.carrier, general.state[0].carrier, i, q, -1)
    if len(general.feedback.weights):
        i, q = i + feedback.total(general.feedback, 0), q + feedback.total(general.feedback, 1)
    y_i, y_q = clip(i, core.sample_max), clip(q, core.sample_max)
    counts[Flag.Y.value] += limited or y_i != i or y_q != q
    return y_i, y_q


@inlined
def _error(core: Core, general: General, block: Block, n: int, y: Any, control: Any) -> Any:
    """Writes a sample's results, and returns e."""
    limited, first = False, n * general.parts
    for part in range(general.parts):
        at = first + part
        difference, block.decision[at] = errors.error(core.error, y[part], block.d[at], control)
        block.y[at], block.e[at] = y[part], clip(difference, core.sample_max)
        limited |= block.e[at] != difference
    block.saturations[Flag.E.value] += limited
    return np.int64(block.e[first]), np.int64(block.e[first + 1] if general.parts > 1 else 0)


@inlined
def _symbol(core: Core, general: General, block: Block, at: int, control: Any) -> int:
    heard = block.d[at] if control.train else block.y[at]
    return general.feedback.multiples[errors.nearest(core.error, heard)]


@inlined
def _learn(
    core: Core, general: General, block: Block, n: int, y: Any, e: Any, control: Any
) -> tuple[int, int]:
    """All that follows e around a slicer. Returns the error for the step."""
    state, top, (i, q) = general.state[0], core.sample_max, e
    block.locked[n] = state.blind.locked
    acquiring = general.blind.modulus != 0 and not state.blind.locked and not control.train
    target_i, target_q = y[0] + i, y[1] + q
    if control.turn:
        symbol = target_i + (target_q << 32)
        is_idle = len(core.idle.symbols) > 0 and idle.is_idle(
            core.idle, core.state[0].idle, symbol, 1
        )
        if is_idle:
            i = q = 0
        if general.blind.modulus:
            blind.observe(general.blind, state.blind, e[0], e[1], is_idle)
    if len(general.feedback.weights):
        symbol_i = _symbol(core, general, block, n * general.parts, control)
        symbol_q = _symbol(core, general, block, 2 * n + 1, control) if general.parts > 1 else 0
        mu = schedule.mu(core.state[0].schedule, control, True)
        action = feedback.START_AGAIN if acquiring else feedback.ADD
        block.saturations[Flag.WEIGHT.value] += feedback.end_sample(
            general.feedback, symbol_i, symbol_q, i, q, mu, action * (not control.freeze)
        )
    phase_error = -carrier.detect(e[0], e[1], target_i, target_q)
    if acquiring:
        power = blind.power(general.blind, y[0], y[1])
        i = clip(blind.error(general.blind, y[0], power), top)
        q = clip(blind.error(general.blind, y[1], power), top)
        phase_error = carrier.detect(y[0], y[1], y[0], y[1]) * (power >= general.blind.corner)
    if len(general.carrier.steps):
        i, q = carrier.turned(general.carrier, state.carrier, i, q, 1)
        carrier.advance(general.carrier, state.carrier, phase_error, acquiring)
    return clip(i, top), clip(q, top)


@inlined
def _mu_e(core: Core, general: General, e: int, mu: int, lms_step: bool, sums: Any) -> int:
    if general.normalises:
        return steps.normalised(core, e, mu, lms_step, sums[2], sums[3])
    if core.update.kind == updates.SIGN_ERROR:
        return sign(e * mu)
    if core.update.kind == updates.SIGN_SIGN:
        return round_half_even(sign(e) * mu, core.step.shift - general.sample_fraction)
    return round_half_even(e * (mu >> core.state[0].backoff.halvings), core.step.shift)


@inlined
def _enter(core: Core, general: General, block: Block, n: int, control: Any) -> None:
    """What follows the samples as they enter the delay lines."""
    state, held, left = core.state[0], len(core.weights), n * general.entering
    if general.normalises:
        level.observe(state.level, block.history[left:], general.entering, held, core.peak_block)
    end = left + held + general.entering
    if len(core.backoff.thresholds) and control.turn:
        backoff.observe(core.backoff, state.backoff, block.history, end)
    if core.update.kind == updates.SIGN_ERROR:
        mu, top = schedule.mu(state.schedule, control, True), core.update.top
        for at in range(left + held, end):
            stepped = round_half_even(block.history[at] * mu, core.step.shift)
            block.filtered[at] = min(max(stepped, -top), top)


@inlined
def _sample(core: Core, general: General, block: Block, n: int) -> None:
    state, counts, parts = core.state[0], block.saturations, general.parts
    control, start = block.controls[min(n, len(block.controls) - 1)], (n + 1) * general.entering
    _enter(core, general, block, n, control)
    sums = taps.sums(core.tap, parts, core.weights, block.history[start:])
    y = _output(core, general, sums[0], sums[1], counts)
    e = _error(core, general, block, n, y, control)
    e_i, e_q = _learn(core, general, block, n, y, e, control)

    block.lms_step[n] = lms_step = schedule.is_lms_step(core.plan, state.schedule, control)
    update, top = core.in_flight[state.slot], core.mu_e_max
    update.mu_e = update.mu_e_q = update.leak_turn = 0
    if not control.freeze:
        mu = schedule.mu(state.schedule, control, lms_step)
        i = _mu_e(core, general, e_i, mu, lms_step, sums)
        q = _mu_e(core, general, e_q, mu, lms_step, sums)
        counts[Flag.MU_E.value] += max(abs(i), abs(q)) > top
        update.mu_e, update.mu_e_q = min(max(i, -top), top), min(max(q, -top), top)
        update.leak_turn = schedule.advance(core.plan, state.schedule, control)
        kind = updates.LMS if lms_step and core.plan.alternates else core.update.kind
        x, regressors = block.filtered[start:], core.regressors[state.slot]
        taps.regress(core.tap, core.update, kind, parts, core.weights, x, regressors)

    state.slot = state.slot + 1 if state.slot + 1 < len(core.in_flight) else 0
    due, regressors = core.in_flight[state.slot], core.regressors[state.slot]
    if due.mu_e or due.mu_e_q or due.leak_turn:
        counts[Flag.WEIGHT.value] += taps.update(core.tap, parts, core.weights, regressors, due)


@cached
def run(core: Core, general: General, block: Block) -> None:
    done, count, fed_back = 0, len(core.weights), general.feedback.weights
    for row in range(len(block.stops) + 1):
        stop = block.stops[row] if row < len(block.stops) else len(block.lms_step)
        for n in range(done, stop):
            _sample(core, general, block, n)
        done = stop
        for at in range(block.snapshots.shape[1] * (row < len(block.stops))):
            tap, part = divmod(at - count, general.parts)
            block.snapshots[row, at] = core.weights[at] if at < count else fed_back[tap, part]
