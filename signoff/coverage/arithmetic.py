"""The points in the taps, at the rails and in the schedule."""

from functools import partial

from ...design.structure import Microphone, Ssslms
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from .scope import Rows, Scope


def tap(s: Scope) -> Rows:
    update = s.structure.update

    def stepping(lms: bool, negative: int, tap: Place) -> str:
        if not update.proportionate:  # with no muxes, the sign stays in the weight
            product, sign = f"{tap[Role.FILTER_MULTIPLIER]}.product", f"$signed({tap}.weight) < 0"
            return f"{s.filtering(tap)} && {product} != 0 && ({sign}) == {negative}"
        muxes = tap[Role.MUXES]
        product = f"{muxes}.w_times_x != 0 && {muxes}.w_negative == {negative}"
        return f"{s.filtering(tap)} && {muxes}.revert_to_lms == {lms:d} && {product}"

    def corner(tap: Place) -> str:
        return f"{s.filtering(tap)} && {tap[Role.MUXES]}.corner && !{tap[Role.MUXES]}.revert_to_lms"

    def crossing(before: str, after: str, tap: Place) -> str:
        old, new = f"$signed({tap}.old_weight)", f"$signed({tap[Role.WEIGHT_ADDER]}.new_w)"
        return f"{s.landing(tap)} && {old} {before} 0 && {new} {after} 0"

    def tie(parity: int, tap: Place) -> str:
        low_bits = f"{shift + 1}'d{2 * parity + 1 << shift - 1}"
        return f"{tap[Role.UPDATE_MULTIPLIER]}.product[{shift}:0] == {low_bits}"

    def leaking(one_more: int, tap: Place) -> str:
        return f"{s.landing(tap)} && {tap}.leak != 0 && {tap}.leak_one_more == {one_more}"

    for mode in dict.fromkeys(["LMS", update.name.upper()]):
        for negative, sign in enumerate(("positive", "negative")):
            condition = s.in_a_tap(partial(stepping, mode == "LMS", negative))
            yield f"{mode} step with a {sign} weight", condition
    if isinstance(update, Ssslms) and not s.structure.step.protects:
        yield "lowest weight times lowest sample", s.in_a_tap(corner), s.needs_loads
    yield "weight crosses zero upwards", s.in_a_tap(partial(crossing, "<", ">="))
    yield "weight crosses zero downwards", s.in_a_tap(partial(crossing, ">=", "<"))
    if (shift := s.structure.formats.update_shift) > 0:
        for parity, way in enumerate(("down", "up")):
            yield f"update is a tie, rounded {way}", s.in_a_tap(partial(tie, parity))
    if leak := s.structure.schedule.leak:
        for more, way in enumerate(("down", "up")):
            yield f"leak rounded {way}", s.in_a_tap(partial(leaking, more)), s.too_far(leak.period)
    if s.build.skipping:
        yield from _skipping(s)


def _skipping(s: Scope) -> Rows:
    def skipped(tap: Place) -> str:
        operands, multiplier = tap[Role.SKIPPING], tap[Role.UPDATE_MULTIPLIER]
        return f"{operands}.regressor != 0 && {operands}.b != 0 && {multiplier}.a == 0"

    yield "update skipped", s.in_a_tap(skipped)
    yield "update not skipped", s.in_a_tap(lambda tap: f"{tap[Role.UPDATE_MULTIPLIER]}.a != 0")


def saturation(s: Scope) -> Rows:
    formats, step = s.structure.formats, s.structure.step
    largest_mu_e = (2**step.mu_bits - 1) * formats.sample.max
    small_steps = largest_mu_e < formats.gain_lms.max * 2.0**step.shift and not step.follows_level
    one_small_weight = s.structure.lines.total_taps == formats.weight.integer_bits == 1

    def refusing(rail: str, tap: Place) -> str:
        return f"{s.updating(tap)} && {tap[Role.WEIGHT_ADDER]}.too_{rail}"

    for rail, test in (("low", "<"), ("high", ">")):
        for name in "y" if isinstance(s.structure.error, Microphone) else "ye":
            value = f"{s.error}.result_{name}"
            clipped = f"{s.queue}.push && {value}_clipped && $signed({value}) {test} 0"
            reason = "one weight below 1 cannot" * (
                one_small_weight and (name, rail) == ("y", "low")
            )
            yield f"{name} at the {rail} rail", clipped, reason
        clipped = f"{s.step}.clipped && $signed({s.step}.mu_e_value) {test} 0"
        yield f"gain at the {rail} rail", clipped, "the largest step is too small" * small_steps
        yield f"weight at the {rail} rail", s.in_a_tap(partial(refusing, rail)), s.needs_loads
    yield "flags cleared", f"{s.core}.clear_saturated && {s.core}.saturated != 0"
    yield "flag raised as it is cleared", f"was_clearing && {s.core}.saturated != 0"


def schedule(s: Scope) -> Rows:
    starting, mu = f"{s.array}.samples_start", f"{s.schedule}.mode_mu"
    yield "frozen sample", f"{s.schedule}.accept && {s.core}.freeze"
    yield "step of zero", f"{starting} && {mu} == 0"
    yield "largest step", f"{starting} && &{mu}"
    if s.structure.update.proportionate:
        warm, due, forced = f"{s.schedule}.warm", f"{s.schedule}.lms_due", f"{s.core}.revert_to_lms"
        yield "LMS step by warm-up alone", f"{s.adapting} && !{warm} && !{forced}"
        yield "LMS step by period alone", f"{s.adapting} && {warm} && {due} && !{forced}"
        yield "LMS step by revert_to_lms alone", f"{s.adapting} && {warm} && !{due} && {forced}"
    for gear, samples in enumerate(s.structure.schedule.gear_shifts, 1):
        shifting = f"{s.adapting} && {s.schedule}.age == {samples}"
        yield f"gear shift {gear}", shifting, s.too_far(samples)
