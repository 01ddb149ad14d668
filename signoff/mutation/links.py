"""The mistakes that people make with I and Q, symbols, beats, signs and a receiver's loops."""

from collections.abc import Iterator

import numpy as np

from ...design import Design
from ...design.build import Sharing
from ...design.structure import ErrorSign, SignData, SignedStep
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ..axes import Axis, axes
from ..faults import Fault
from ..limits import dispersion_floor
from ..wiring import conjugated, late, on_axis, rearranged, wrapped


def link_faults(design: Design, core: Place) -> Iterator[Fault]:
    for kind in (_fields, _complex, _turns, _beats, _signs, _blind, _carrier, _feedback):
        yield from kind(design, core)


def _fields(design: Design, core: Place) -> Iterator[Fault]:
    """The input stream is taken apart in the wrong order."""
    lines, per_beat = design.structure.lines, design.timing.samples_per_clock
    places = np.arange(len(design.interface.fields_in)).reshape(per_beat, -1)
    x = places[:, : lines.columns].reshape(per_beat, lines.samples_per_symbol, -1, lines.parts)
    d = places[:, lines.columns :]
    orders = {
        "I and Q of x are swapped": (x[..., ::-1], d),
        "I and Q of d are swapped": (x, d[:, ::-1]),
        "the samples of a symbol are in the wrong order": (x[:, ::-1], d),
        "the x of a beat are in the wrong order": (x[::-1], d),
        "the d of a beat are in the wrong order": (x, d[::-1]),
    }
    for description, (x_from, d_from) in orders.items():
        order = np.hstack([x_from.reshape(per_beat, -1), d_from])
        if (order != places).any():
            wrong = rearranged(order.ravel().tolist(), design.interface.field_bits)
            yield Fault(description, core[Role.INPUT_STAGE] / "s_axis_tdata", wrong)


def _complex(design: Design, core: Place) -> Iterator[Fault]:
    if design.structure.parts == 1:
        return
    # Every second block of muxes takes Q of x.
    first, *others = [muxes / "regressor" for muxes in core[Role.TAP].all(Role.MUXES)][1::2]
    yield Fault("the update lacks the conjugate of x", first, "-{sound}", also=tuple(others))
    mu_e = core[Role.STEP] / "mu_e_value"
    yield Fault("the update takes the conjugate of e", mu_e, conjugated(mu_e))
    yield Fault("I and Q of μ·e are swapped", mu_e, rearranged((1, 0), mu_e.width // 2))


def _turns(design: Design, core: Place) -> Iterator[Fault]:
    schedule, array = core[Role.SCHEDULE], design.build.array
    if design.structure.schedule.update_every > array.samples_per_beat:
        yield Fault("a sample adapts out of turn", schedule / "its_turn", "1'b1")
        yield Fault("a restart keeps the schedule's counts", schedule / "event_restart", "1'b0")
    if isinstance(array, Sharing):
        unit, last = core[Role.ARRAY], array.taps_per_section - 1
        short = f"{{sound}} && slice_slot != {last}"
        yield Fault("the last tap's update is left out of the slices", unit / "slice_reads", short)


def _beats(design: Design, core: Place) -> Iterator[Fault]:
    per_beat, stage = design.timing.samples_per_clock, core[Role.OUTPUT_STAGE]
    if per_beat == 1:
        return
    results = stage / "m_axis_tdata"
    backwards = rearranged(reversed(range(per_beat)), results.width // per_beat)
    yield Fault("the results of a beat are in the wrong order", results, backwards)
    first = (core / "error_0_result_e").name
    yield Fault("the update takes the first e of a beat", core[Role.STEP] / "error_e", first)
    for name in "ye":
        flag = core[Role.FLAGS] / f"earlier_result_0_{name}_clipped"
        yield Fault(f"the first {name} of a beat raises no flag", flag, "1'b0")


def _signs(design: Design, core: Place) -> Iterator[Fault]:
    structure, words = design.structure, {}
    if isinstance(structure.update, SignData):
        words["x"] = core[Role.SECOND_LINE] / "x_0"
    if isinstance(structure.step, SignedStep | ErrorSign):
        words["e"] = core[Role.STEP] / "error_e"
    for name, word in words.items():
        for axis in axes(structure.parts):
            odd = on_axis(word, axis, "{} | 1'b1")
            yield Fault(axis.named(f"a zero {name} counts as positive"), word, odd)


def _blind(design: Design, core: Place) -> Iterator[Fault]:
    if not design.structure.blind:
        return
    error = core[Role.ERROR]
    unit, detector = error[Role.BLIND_ERROR], error[Role.LOCK_DETECTOR]
    yield Fault("the constant-modulus error has the wrong sign", unit / "spread", "-{sound}")
    if dispersion_floor(design.structure):
        yield Fault("the dispersion wraps", unit / "dispersion_overflows", "1'b0")
    yield Fault("a blind core ignores train", error / "acquiring", "!result_locked")
    yield Fault(
        "lock does not hand over to decisions", unit / "acquiring", "{sound} || result_locked"
    )
    yield Fault("a restart keeps the lock", detector / "restart", "1'b0")
    if design.structure.parts > 1:
        e = detector / "e"
        yield Fault("the lock detector ignores Q", e, on_axis(e, Axis(1, 2), "{} & 1'b0"))


def _carrier(design: Design, core: Place) -> Iterator[Fault]:
    if not (rule := design.structure.carrier):
        return
    loop = core[Role.CARRIER_LOOP]
    phasor, wanted = loop / "phasor", loop / "wanted_frequency"
    yield Fault("the carrier turns the wrong way", phasor, conjugated(phasor))
    yield Fault("the phase error has the wrong sign", loop / "tracked", "-{sound}")
    yield Fault("the frequency wraps", wanted, wrapped(wanted, rule.frequency_bits))
    yield Fault("a restart keeps the carrier's offset", loop / "restart", "1'b0")
    yield late("the phase is a symbol late", loop / "step", "start")
    if design.structure.blind and design.structure.blind.corner:
        yield Fault("every symbol counts as a corner", loop / "result_corner", "1'b1")


def _feedback(design: Design, core: Place) -> Iterator[Fault]:
    if not design.structure.feedback:
        return
    unit = core[Role.FEEDBACK]
    yield late("the feedback is a symbol late", unit / "symbol", "start")
    yield Fault("the feedback takes decisions while it trains", unit / "train", "1'b0")
    yield Fault("the feedback adapts while frozen", unit / "adapt", "1'b1")
    yield Fault("a feedback weight's refusal raises no flag", unit / "refused", "1'b0")
    for axis in axes(design.structure.parts):
        overflow = unit / f"weight_1{axis.suffix}_overflows"
        yield Fault(axis.named("a feedback weight wraps"), overflow, "1'b0")
        limit = core[Role.ERROR] / f"refined_y{axis.suffix}_overflows"
        yield Fault(axis.named("y wraps after the feedback"), limit, "1'b0")
    if design.structure.blind:
        yield Fault("the feedback learns while the eye is closed", unit / "error_acquiring", "1'b0")
