"""The points in the taps, at the rails and in the schedule."""

from functools import partial
from itertools import product

from ...design.structure import ErrorSign, Microphone, Ssslms
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ..axes import Axis
from ..limits import step_can_clip
from .scope import Rows, Scope


def tap(s: Scope) -> Rows:
    for axis in s.axes:
        yield from ((axis.named(name), *rest) for name, *rest in _weight(s, axis))
    if s.build.skipping:
        yield from _skipping(s)


def _weight(s: Scope, axis: Axis) -> Rows:
    update = s.structure.update

    def stepping(lms: bool, negative: int, tap: Place) -> str:
        if not update.proportionate:  # with no muxes, the sign stays in the weight
            old, adder = axis.of(tap / "old_weight"), axis.block(tap, Role.WEIGHT_ADDER)
            moves = f"$signed({adder}.new_w) != {old}"
            return f"{s.landing(tap, axis)} && {moves} && ({old} < 0) == {negative}"
        muxes = axis.block(tap, Role.MUXES)
        operands = f"{muxes}.w_times_x != 0 && {muxes}.w_negative == {negative}"
        return f"{s.filtering(tap)} && {muxes}.revert_to_lms == {lms:d} && {operands}"

    def corner(tap: Place) -> str:
        muxes = axis.block(tap, Role.MUXES)
        return f"{s.filtering(tap)} && {muxes}.corner && !{muxes}.revert_to_lms"

    def crossing(before: str, after: str, tap: Place) -> str:
        new = f"$signed({axis.block(tap, Role.WEIGHT_ADDER)}.new_w)"
        old = axis.of(tap / "old_weight")
        return f"{s.landing(tap, axis)} && {old} {before} 0 && {new} {after} 0"

    def tie(parity: int, tap: Place) -> str:
        exact = axis.block(tap, Role.WEIGHT_ADDER) / "update"
        if s.build.updates_late:  # sign and magnitude are rounded ahead of the weight adder
            exact = tap[Role.UPDATE_MULTIPLIER] / "product"
        return f"{exact}[{shift}:0] == {shift + 1}'d{2 * parity + 1 << shift - 1}"

    def leaking(test: str, tap: Place) -> str:
        return f"{s.landing(tap, axis)} && {tap}.leak != 0 && {test.format(tap, axis.suffix)}"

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
        ways = {"takes whole codes": "{}.leak_codes{} != 0"}
        if leak.rounding_bits:
            ways |= {"rounded down": "!{}.leak_one_more{}", "rounded up": "{}.leak_one_more{}"}
        for way, test in ways.items():
            yield f"leak {way}", s.in_a_tap(partial(leaking, test)), s.too_far(leak.period)


def _skipping(s: Scope) -> Rows:
    def skipped(tap: Place) -> str:
        operands, multiplier = tap[Role.SKIPPING], tap[Role.UPDATE_MULTIPLIER]
        return f"{operands}.regressor != 0 && {operands}.b != 0 && {multiplier}.a == 0"

    yield "update skipped", s.in_a_tap(skipped)
    yield "update not skipped", s.in_a_tap(lambda tap: f"{tap[Role.UPDATE_MULTIPLIER]}.a != 0")


def clips(s: Scope, error: Place, name: str, rail: str, axis: Axis) -> tuple[str, str]:
    """That this part of y or e, and no other, is limited; and why it cannot be, if so."""
    formats, value = s.structure.formats, error / f"result_{name}"
    low, high = formats.sample.min, formats.sample.max
    others = (other.of(value) for other in s.axes if other != axis)
    terms = [f"{s.queue}.push", f"{value}_clipped"]
    terms += [f"{axis.of(value)} == {low if rail == 'low' else high}"]
    terms += [f"{other} > {low} && {other} < {high}" for other in others]
    one_small_weight = s.structure.lines.total_taps == formats.weight.integer_bits == 1
    reason = "one weight below 1 cannot" * (one_small_weight and (name, rail) == ("y", "low"))
    return " && ".join(terms), reason


def _rail(s: Scope, rail: str, axis: Axis) -> Rows:
    def refusing(tap: Place) -> str:
        return f"{s.updating(tap)} && {axis.block(tap, Role.WEIGHT_ADDER)}.too_{rail}"

    for name in "y" if isinstance(s.structure.error, Microphone) else "ye":
        yield name, *clips(s, s.error, name, rail, axis)
    sign, formats = "-" * (rail == "low"), s.structure.formats
    small_steps = "the largest step is too small" * (not step_can_clip(s.structure))
    if isinstance(s.structure.step, ErrorSign):
        stepped = axis.of(s.array[Role.SECOND_LINE] / "x_0")
        limited = f"{s.array}.samples_start && {stepped} == {sign}{formats.regressor_lms.max}"
        yield "μ·x", limited, small_steps
    else:
        limited = f"{axis.of(s.step / 'mu_e_value')} == {sign}{formats.gain_lms.max}"
        yield "gain", f"{s.step}.clipped && {limited}", small_steps
    yield "weight", s.in_a_tap(refusing), s.needs_loads


def saturation(s: Scope) -> Rows:
    for rail, axis in product(("low", "high"), s.axes):
        for name, *rest in _rail(s, rail, axis):
            yield axis.named(f"{name} at the {rail} rail"), *rest
    yield "flags cleared", f"{s.core}.clear_saturated && {s.core}.saturated != 0"
    yield "flag raised as it is cleared", f"was_clearing && {s.core}.saturated != 0"


def schedule(s: Scope) -> Rows:
    starting, mu = f"{s.array}.samples_start && {s.array}.mode_adapt", f"{s.schedule}.mode_mu"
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
