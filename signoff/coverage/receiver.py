"""The points of a blind start, a carrier loop and decision feedback."""

from itertools import product

from ...design.receiver import Blind, Carrier, Feedback
from ...design.structure import Sliced
from ...hdl.errors.feedback import symbol_bits
from ...hdl.roles import Role
from ..limits import dispersion_floor
from .scope import Rows, Scope


def receiver(s: Scope) -> Rows:
    if s.structure.blind:
        yield from _blind(s, s.structure.blind)
    if s.structure.carrier:
        yield from _carrier(s, s.structure.carrier)
    if s.structure.feedback:
        yield from _feedback(s, s.structure.feedback)


def _blind(s: Scope, rule: Blind) -> Rows:
    unit = s.error[Role.LOCK_DETECTOR]
    mean = f"({unit / 'total'} >> {rule.average_bits})"
    locked, unlocked = f"{unit}.valid && {unit}.locked", f"{unit}.valid && !{unit}.locked"
    yield "lock gained", f"{unlocked} && {mean} < {rule.opens}"
    yield "lock lost", f"{locked} && {mean} >= {rule.closes}"
    between = f"{mean} >= {rule.opens} && {mean} < {rule.closes}"
    yield "lock held on a half-open eye", f"{locked} && {between}"
    yield "no lock on a half-open eye", f"{unlocked} && {between}"
    if s.structure.idle:
        yield "locked on an idle link", f"{locked} && {unit}.idle && {unit}.e != 0"
    yield "restart while locked", f"{unit}.restart && {unit}.locked"
    yield "training with no lock", f"{unlocked} && !{s.error}.acquiring"

    acquiring = f"{unit}.valid && {s.error}.acquiring"
    parts = (axis.of(s.error / "result_y") for axis in s.axes)
    power = " + ".join(f"64'sd1 * {y} * {y}" for y in parts)
    modulus = round(rule.modulus * 2.0**rule.power_shift)
    yield "y inside the modulus", f"{acquiring} && {power} < 64'sd{modulus}"
    yield "y outside the modulus", f"{acquiring} && {power} > 64'sd{modulus}"
    if floor := dispersion_floor(s.structure):
        yield "dispersion at its limit", f"{acquiring} && {power} >= 64'sd{floor}"


def _carrier(s: Scope, rule: Carrier) -> Rows:
    loop = s.error[Role.CARRIER_LOOP]
    for quadrant in range(4):
        step = f"{loop / 'phase'} >> {rule.phase_bits - 2} == {quadrant}"
        yield f"phase in quadrant {quadrant + 1}", f"{loop}.start && {step}"
    detected = loop / ("valid_after_detect" if s.build.array.registered else "result_valid")
    wanted, limit = f"$signed({loop / 'wanted_frequency'})", 1 << rule.frequency_bits - 1
    yield "frequency at its high limit", f"{detected} && {wanted} >= 64'sd{limit}"
    yield "frequency at its low limit", f"{detected} && {wanted} < -64'sd{limit}"
    yield "restart with an offset", f"{loop}.restart && {loop}.frequency != 0"
    if blind := s.structure.blind:
        acquiring = f"{loop}.result_valid && {loop}.result_acquiring"
        yield "a corner steers the phase", f"{acquiring} && {loop}.result_corner"
        if blind.corner:
            yield "an inner symbol does not", f"{acquiring} && !{loop}.result_corner"
        leaks = f"$signed({loop}.frequency) >>> {rule.leak_shift}"
        yield "a high frequency leaks while acquiring", f"{acquiring} && {leaks} > 0"
        yield "a low frequency leaks while acquiring", f"{acquiring} && {leaks} < -1"


def _feedback(s: Scope, rule: Feedback) -> Rows:
    unit, sample = s.error[Role.FEEDBACK], s.structure.formats.sample
    weights, bits = list(unit.all(Role.WEIGHT_REGISTER)), symbol_bits(s.structure)
    sources = {"trained": "", "decided": "!"}
    for (source, test), multiple, axis in product(sources.items(), rule.multiples, s.axes):
        code = rule.sizes.index(abs(multiple)) | (multiple < 0) << bits - 1
        symbol = f"{unit}.symbol >> {axis.part * bits} & {2**bits - 1}"
        fed = f"{unit}.start && {test}{unit}.train && ({symbol}) == {code}"
        yield axis.named(f"{source} symbol {multiple} fed back"), fed

    lands = f"{unit}.lands" + f" && !{unit}.again_after_select" * bool(s.structure.blind)
    assert isinstance(s.structure.error, Sliced)
    least = min(abs(level) for level in s.structure.error.symbols if level)
    too_wide = least * 2 ** (s.structure.formats.weight.integer_bits - 1) >= 2**rule.headroom
    reason = s.needs_loads or "no forward sum can cancel so large a weight" * too_wide
    for axis in s.axes:
        own = [w for w in weights if w.name.endswith("_q") == bool(axis.part)]
        for rail, test in (("low", "<"), ("high", ">")):
            refusing = " || ".join(f"{w}_overflows && $signed({w}_sum) {test} 0" for w in own)
            title = axis.named(f"feedback weight at the {rail} rail")
            yield title, f"{lands} && ({refusing})", reason
        forward, y = axis.of(unit / "forward"), f"$signed({unit}.y_now{axis.suffix})"
        rescued = f"{forward} > {sample.max} && {y} < {sample.max}"
        title = axis.named("feedback brings the forward sum into range")
        yield title, f"{unit}.start && {rescued}", s.needs_loads

    yield "frozen sample fed back", f"{unit}.start && !{unit}.adapt"
    for name in ("restart", "load")[: 1 + s.build.weight_access]:
        yield f"{name} drops a feedback update", f"{unit}.event_{name} && {unit}.adapts != 0"
    if s.structure.blind:
        moved = f"$signed({weights[0]}) != {s.structure.initial_weights[-len(weights)]}"
        again = f"{unit}.lands && {unit}.again_after_select && {moved}"
        yield "feedback starts again while acquiring", again
