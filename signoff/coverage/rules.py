"""The points that each kind of error and of step adds."""

from collections.abc import Callable
from itertools import product
from typing import Any

from ...design.receiver import Idle
from ...design.structure import (
    BackedOff,
    ErrorSign,
    Kalman,
    Microphone,
    Normalised,
    SignData,
    SignedStep,
    Sliced,
)
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...sim.scenarios.protection import LONGEST_AVERAGE_BITS, LONGEST_YOUTH
from .scope import Rows, Scope


def _sliced(s: Scope, error: Sliced) -> Rows:
    yield "training", f"{s.schedule}.accept && {s.core}.train"
    yield "following decisions", f"{s.adapting} && !{s.core}.train"
    for place, unit in enumerate([*s.earlier_errors, s.error]):
        sample = f" for sample {place} of a beat" * bool(s.earlier_errors)
        for code, axis in product(error.levels, s.axes):
            decided = f"{s.queue}.push && {axis.of(unit / 'result_decision')} == {code}"
            yield axis.named(f"decision {code}{sample}"), decided


def _signs(s: Scope, name: str, word: Place, when: str) -> Rows:
    tests = {"negative": "<", "zero": "==", "positive": ">"}
    for (sign, test), axis in product(tests.items(), s.axes):
        yield axis.named(f"sign of a {sign} {name}"), f"{when} && {axis.of(word)} {test} 0"


def _sign_of_x(s: Scope, update: SignData) -> Rows:
    return _signs(s, "x", s.array[Role.SECOND_LINE] / "x_0", f"{s.array}.samples_start")


def _sign_of_e(s: Scope, step: SignedStep | ErrorSign) -> Rows:
    return _signs(s, "e", s.step / "error_e", f"{s.step}.error_valid")


def _microphone(s: Scope, error: Microphone) -> Rows:
    path, sample, unit = (
        s.structure.lines.path,
        s.structure.formats.sample,
        s.core[Role.PATH_FILTER],
    )
    assert path
    # A DC blocker takes a little off the x that would just do it.
    quiet = "the path has too little gain" * (
        path.largest_sum(sample) >> path.shift < sample.max * 1.5
    )
    limited = f"{unit}.start_after_accumulate && {unit}.filtered_overflows"
    for rail, test in (("low", "<"), ("high", ">")):
        yield (
            f"filtered x at the {rail} rail",
            f"{limited} && $signed({unit}.total) {test} 0",
            quiet,
        )
    yield "path filter skips what a reset left", f"{unit}.busy && !{unit}.written"
    yield "path filter goes round its RAM", f"{unit}.busy && {unit}.filled && {unit}.address == 0"
    yield "reset during the path filter's sum", f"{unit}.busy && {s.core}.rst"


def _idle(s: Scope, idle: Idle) -> Rows:
    unit = s.core[Role.IDLE_DETECTOR]
    held = f"{unit}.valid && {unit}.idle"
    yield "error ignored on an idle link", f"{held} && {s.error}.result_e != 0"
    yield "idle link ends", f"{unit}.valid && {unit}.count == {idle.run} && !{unit}.idle"
    yield "restart on an idle link", f"{s.array}.event_restart && {unit}.idle"


def _backed_off(s: Scope, step: BackedOff) -> Rows:
    meter = s.step[Role.LEVEL_METER]
    deciding = f"{meter}.valid_after_compare"
    for count in range(len(step.thresholds) + 1):
        yield f"step over {2**count}", f"{deciding} && {meter}.halvings == {2**count - 1}"
    yield "a halving is undone", f"{deciding} && {meter}.hold_over && !{meter}.still_wanted"
    yield "a halving is renewed", f"{deciding} && {meter}.waited != 0 && {meter}.still_wanted"


def _normalised(s: Scope, step: Normalised) -> Rows:
    delta, energy = step.regularisation, f"{s.step}.energy"
    quiet = f"{s.queue}.push && {energy} < {delta >> 8} && {s.step}.error_e != 0"
    reason = "the regularisation is too small to leave any" * (delta < 256)
    yield "too little energy to adapt", quiet, reason
    yield "energy above the regularisation", f"{s.queue}.push && {energy} > {delta}"


def _kalman(s: Scope, step: Kalman) -> Rows:
    unit, starting = s.step[Role.UNCERTAINTY], f"{s.array}.samples_start"
    deciding, growing = f"{unit}.valid", f"{unit}.valid_after_drift && {unit}.grows"
    adapting = f"{s.step}.mu_e_valid && {s.step}.mode_adapt"
    # The averages that show a changed path take longer at a higher sample rate.
    slow = "it takes too long at this sample rate" * (step.average_bits > LONGEST_AVERAGE_BITS)

    def limited(tap: Place) -> str:
        return f"{tap}.at_regressor_valid && {tap[Role.MUXES]}.over_after_scale"

    yield "x pre-emphasised", f"{starting} && {s.step}.scaling_emphasis"
    yield "x as it is", f"{starting} && !{s.step}.scaling_emphasis"
    yield "regressor limited", s.in_a_tap(limited)
    yield "too little x to adapt", f"{adapting} && {s.step}.idle && {s.step}.mode_mu != 0"
    yield "step at its code", f"{deciding} && !{unit}.may_grow"
    yield "step below its code", f"{deciding} && {unit}.may_grow"
    yield "protecting", "taking && protecting"
    yield "not protecting", "taking && !protecting"
    yield "restart while protecting", f"{s.array}.event_restart && {s.step}.protecting"
    yield "uncertainty drifts", f"{growing} && {unit}.drifts"
    yield "uncertainty too large to drift", f"{growing} && !{unit}.drifts"
    for sign, test in (("positive", ">="), ("negative", "<")):
        related = f"$signed({s.step[Role.CORRELATOR]}.correlation) {test} 0"
        changed = f"{growing} && {unit}.changed && !{unit}.starts_again"
        yield f"{sign} correlation shows a changed path", f"{changed} && {related}"
    yield "uncertainty grows with no weights", f"{growing} && {unit}.starts_again"
    yield "uncertainty at its floor in youth", f"{deciding} && {unit}.doubts"
    long_youth = "its youth takes too long" * (step.youth > LONGEST_YOUTH)
    yield "youth over", f"{deciding} && !{unit}.young", long_youth
    yield "least uncertainty", f"{deciding} && {unit}.value < 32"
    yield "most uncertainty", f"{deciding} && {unit}.value >= {step.most}", slow


def _dc_blocker(s: Scope) -> Rows:
    first, *_, last = s.core.all(Role.DC_BLOCKER)
    for name, blocker in (("x", first), ("d", last)):
        taken = f"{blocker}.advance"
        yield f"offset taken out of {name}", f"{taken} && {blocker}.o_0 != {blocker}.i_0"
        yield f"{name} limited by its DC blocker", f"{taken} && {blocker}.rest_overflows"


_POINTS: dict[type, Callable[[Scope, Any], Rows]] = {
    Sliced: _sliced,
    Microphone: _microphone,
    Idle: _idle,
    BackedOff: _backed_off,
    Normalised: _normalised,
    Kalman: _kalman,
    SignData: _sign_of_x,
    SignedStep: _sign_of_e,
    ErrorSign: _sign_of_e,
}


def rules(s: Scope) -> Rows:
    for rule in (s.structure.error, s.structure.idle, s.structure.step, s.structure.update):
        for kind, rows in _POINTS.items():
            if isinstance(rule, kind):
                yield from rows(s, rule)
    if s.structure.dc_shift is not None:
        yield from _dc_blocker(s)
