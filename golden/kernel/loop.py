"""The loop over a block's samples."""

from typing import Any

import numpy as np

from . import backoff, errors, idle, kalman, level, passes, schedule, steps
from . import control as anc
from .arithmetic import scaled
from .compiler import cached, inlined
from .state import Block, Core, Flag


@inlined
def _limited(value: int, low: int, high: int, counts: Any, place: Flag) -> int:
    # One comparison tests both limits.
    if np.uint64(value - low) <= np.uint64(high - low):
        return value
    counts[place.value] += 1
    return low if value < low else high


@inlined
def _filtered(core: Core, block: Block, n: Any, total: int, control: Any) -> tuple[int, int, int]:
    """y, e and the decision."""
    top, counts, d = core.sample_max, block.saturations, np.int64(block.d[n])
    rounded = (total + (1 << (core.y_shift - 1))) >> core.y_shift
    y = _limited(rounded, ~top, top, counts, Flag.Y)
    if core.filters is not None and len(block.air.path):
        block.d[n] = d = _limited(
            anc.heard(block.air, np.int64(n), y, d), ~top, top, counts, Flag.E
        )
        d = anc.through_blocker(block.air, d, top)
    difference, decision = errors.error(core.error, y, d, control)
    return y, _limited(difference, ~top, top, counts, Flag.E), decision


@inlined
def _samples(core: Core, block: Block, start: int, end: int) -> None:
    tap, state, counts = core.tap, core.state[0], block.saturations
    history = block.history[start * core.inputs :]
    filtered = block.filtered[start:]
    slot, waiting, headroom = state.slot, 0, 0
    # An unsigned index spares the test for a negative one.
    for n in range(np.uint64(start), np.uint64(end)):
        if core.step.normalises is not None:
            if core.filters is not None:
                anc.observe(state.level, filtered, history, core.taps, core.floor_shift)
            else:
                level.observe(state.level, history, core.inputs, len(core.weights), core.peak_block)
        before = history
        history = x = history[core.inputs :]
        control = block.controls[min(n, np.uint64(len(block.controls) - 1))]
        if core.step.backs_off is not None and control.turn:
            backoff.observe(core.backoff, state.backoff, x, len(core.weights))
        block.lms_step[n] = lms_step = schedule.is_lms_step(core.plan, state.schedule, control)

        regressors, update = core.regressors[np.uint64(slot)], core.in_flight[np.uint64(slot)]
        if core.kalman is not None:
            block.protecting[n] = state.kalman.protecting
            total = kalman.sample(core.kalman, core, lms_step, regressors, waiting, before, x)
        else:
            total = passes.sample(tap, core.update, lms_step, core.weights, regressors, waiting, x)
        if core.filters is not None:
            filtered = filtered[1:]
            anc.regress(core.update, regressors, filtered)
        y, e, decision = _filtered(core, block, n, total, control)
        block.y[n], block.e[n] = y, e
        if core.error.kind == errors.SLICED:
            block.decision[n] = decision
            if len(core.idle.symbols) and idle.is_idle(core.idle, state.idle, y + e, control.turn):
                e = 0
        update.mu_e = update.leak_turn = 0
        if not control.freeze:
            mu_e = steps.mu_e(core, x, e, schedule.mu(state.schedule, control, lms_step), lms_step)
            update.mu_e = _limited(mu_e, -core.mu_e_max, core.mu_e_max, counts, Flag.MU_E)
            update.leak_turn = schedule.advance(core.plan, state.schedule, control)
        if core.kalman is not None:
            state.kalman.last_e = e

        slot = slot + 1 if slot + 1 < len(core.in_flight) else 0
        regressors, due = core.regressors[np.uint64(slot)], core.in_flight[np.uint64(slot)]

        # The update that is due waits for the next sample's pass over the taps, unless it leaks or
        # could use up the headroom that every weight has to its rails. Few do.
        waiting = due.mu_e
        headroom -= scaled(abs(waiting), tap.reach) + 1
        if headroom < 0 or due.leak_turn:
            refused, headroom = passes.update(tap, core.weights, regressors, waiting, due.leak_turn)
            counts[Flag.WEIGHT.value] += refused
            waiting = 0
    if waiting:
        passes.update(tap, core.weights, core.regressors[slot], waiting, 0)
    state.slot = slot


@cached
def run(core: Core, block: Block) -> None:
    stops = block.stops
    for row in range(len(stops) + 1):
        start = stops[row - 1] if row else 0
        _samples(core, block, start, stops[row] if row < len(stops) else len(block.d))
        if row < len(stops):
            passes.copy(core.weights, block.snapshots[row])
