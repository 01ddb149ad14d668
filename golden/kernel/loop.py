"""The loop over a block's samples."""

from typing import Any

from numba import uint64

from . import protection, scalars, taps
from .compiler import cached, inlined, source_digest
from .constants import Constants
from .state import Block, Memory
from .vectors import zeros


@inlined
def _samples(
    k: Constants, memory: Memory, block: Block, start: int, end: int, zero: Any, options: bool
) -> None:
    state, weights, held_weights, regressors, updates, levels, gear_shifts = memory
    s, history, counts = state[0], block.history, block.saturations
    # No weight is nearer to a rail than this.
    headroom = 0
    total, summed = 0, False
    now = (len(block.d) - start + k.bulk_delay) * k.inputs
    for n in range(uint64(start), uint64(end)):
        now -= k.inputs
        control = block.controls[min(n, uint64(len(block.controls) - 1))]
        warm = s.age >= control.warmup
        lms_step = bool(
            k.lms_only or control.revert_to_lms or not warm or (control.lms_period and not s.phase)
        )
        slot = uint64(s.slot * options)
        protecting = options and s.protecting != 0
        if not summed:
            total = taps.sum_of_terms(k, weights, history, now, zero, options)
        shown = scalars.outputs(
            k, total, block.d[n], levels, control.train, counts, not protecting, options
        )
        e = shown[1]

        if options and k.normalise:
            scalars.observe(k, s, history, now)
        verdict, settled = 0, options and s.calm >= protection.SETTLED
        if options and k.protect:
            total = taps.sum_of_terms(k, held_weights, history, now, zero, options)
            held = scalars.outputs(
                k, total, block.d[n], levels, control.train, counts, protecting, options
            )
            if protecting:
                shown, block.protecting[n] = held, 1
            if not control.freeze:
                verdict = protection.judge(k, s, e, held[1])
        block.y[n], block.e[n], block.lms_step[n] = shown[0], shown[1], lms_step
        if options and len(levels):
            block.decision[n] = shown[2]

        update = updates[slot]
        update.adapt = 1 - control.freeze
        if update.adapt:
            step = control.mu_lms if lms_step else control.mu_ssslms
            step >>= settled
            for i in range(options * len(gear_shifts)):
                step >>= s.age >= gear_shifts[i]
            if options and k.normalise:
                sums = (0, 0) if lms_step else taps.magnitude_sums(k, weights, history, now, zero)
                gain = scalars.normalised_gain(k, s, e, step, lms_step, sums)
            else:
                gain = scalars.round_half_even(e * step, k.gain_shift)
            update.gain = scalars.saturate(gain, -k.path_max, k.path_max, counts, 2, 1)
            taps.form_regressors(k, weights, history, now, regressors[slot], lms_step, options)
            if options and k.leak_shift:
                s.leak_age = s.leak_age + 1 if s.leak_age + 1 < k.leak_period else 0
                update.leak = s.leak_age == 0
            if warm:
                s.phase = s.phase + 1 if s.phase + 1 < control.lms_period else 0
            s.age += 1

        if options:
            s.slot = s.slot + 1 if s.slot + 1 < len(updates) else 0
        slot = uint64(s.slot * options)
        due, summed = updates[slot], False
        if verdict == protection.SAVE:
            taps.copy(weights, held_weights)
        if verdict == protection.RESTORE:
            taps.copy(held_weights, weights)
            headroom = 0
        elif due.adapt:
            headroom -= (abs(due.gain) * (k.path_max + 1) << k.update_up >> k.update_down) + 1
            summed = headroom >= 0 and not due.leak and now >= k.inputs
            if summed:
                total = taps.update_and_sum(
                    k, weights, regressors[slot], due.gain, history, now - k.inputs, zero, options
                )
            else:
                refused, headroom = taps.checked_update(
                    k, weights, regressors[slot], due.gain, due.leak
                )
                counts[3] += refused


def _entry_point(digest: int) -> Any:
    @cached
    def run(k: Constants, memory: Memory, block: Block, sum_word: Any) -> None:
        _ = digest
        stops = block.stops
        for row in range(len(stops) + 1):
            start = stops[row - 1] if row else 0
            end = stops[row] if row < len(stops) else len(block.d)
            # LLVM builds the loop twice, and the second copy drops every test for an option.
            if k.options:
                _samples(k, memory, block, start, end, zeros(sum_word), True)
            else:
                _samples(k, memory, block, start, end, zeros(sum_word), False)
            if row < len(stops):
                weights = memory.held_weights if memory.state[0].protecting else memory.weights
                for channel in range(k.inputs):
                    for tap in range(k.taps):
                        code = weights[tap * k.inputs + channel]
                        block.snapshots[row, channel * k.taps + tap] = code

    return run


run = _entry_point(source_digest())
