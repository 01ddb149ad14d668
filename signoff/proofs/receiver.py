"""What is proved of decision feedback, the carrier loop and the lock detector."""

from collections.abc import Iterator

from ...design.receiver import Feedback
from ...design.reduced import reduced
from ...hdl.roles import Role
from ..faults import Fault
from ..wiring import wrapped
from .parts import PDR, Part, Proof, Subject

_MOST_SLOTS = 4


def freeze(whole: Subject) -> Iterator[Part]:
    if not (rule := whole.design.structure.feedback):
        return
    s = Subject(reduced(whole.design, slots=_MOST_SLOTS))
    unit, array, timing = s.core[Role.FEEDBACK], s.design.build.array, s.design.timing
    lag = array.sum_latency + s.design.structure.error.stages.index(Feedback.stages[0])
    samples = rule.update_delay + 2 * s.design.structure.schedule.update_every + 2
    weights = list(unit.all(Role.WEIGHT_REGISTER))
    again = [unit / "error_acquiring"] if s.design.structure.blind else []
    yield Part(
        "feedback_freeze",
        "A feedback weight changes only when an unfrozen sample's update is due, or by a load or "
        "restart",
        s,
        {"weights_stand_still": Fault("freeze is ignored", unit / "adapt", "1'b1")},
        "its sums give any value",
        free_nets=[unit / f"{w.name}_sum" for w in weights] + again,
        free_instances=s.every(Role.REGISTER_BANK),
        engine=PDR,
        calm=True,
        search_from=timing.reset_clocks + timing.clocks_for(samples) + lag + 8,
        context={
            "unit": unit,
            "lag": lag * array.overlapped,
            "weights": [(w, None) for w in weights],
        },
    )


def wrap(s: Subject) -> Iterator[Part]:
    if not s.design.structure.feedback:
        return
    unit = s.core[Role.FEEDBACK]
    weights = list(unit.all(Role.WEIGHT_REGISTER))
    unchecked = Fault("overflow is ignored", unit / f"{weights[-1].name}_overflows", "1'b0")
    yield Part(
        "feedback_wrap",
        "In the feedback's module, a weight takes its exact sum or its initial value, or stays",
        s,
        {"exact_or_unchanged": unchecked},
        "the module's inputs are free, and each change is any value",
        free_nets=[unit / f"{w.name}_change_after_select" for w in weights],
        free_rams=True,
        alone=unit,
        context={"unit": unit, "weights": weights},
    )


def loops(s: Subject) -> Proof:
    structure, parts = s.design.structure, []
    if rule := structure.carrier:
        loop = s.core[Role.CARRIER_LOOP]
        wanted = loop / "wanted_frequency"
        wraps = Fault("the frequency wraps", wanted, wrapped(wanted, rule.frequency_bits))
        part = Part(
            "frequency",
            "The carrier's frequency never jumps from one of its limits towards the other",
            s,
            {"moves_by_a_small_step": wraps},
            "the loop's inputs are free",
            free_rams=True,
            alone=loop,
            engine=PDR,
            context={"loop": loop, "rule": rule},
        )
        parts.append(part)
    if structure.blind:
        unit = s.core[Role.LOCK_DETECTOR]
        part = Part(
            "lock",
            "The lock detector's average takes its exact sum, and lock changes only at its levels",
            s,
            {"exact_sum": Fault("the mean is not taken off", unit / "gap", "size")},
            "the detector's inputs are free",
            alone=unit,
            context={"unit": unit, "rule": structure.blind},
        )
        parts.append(part)
    return Proof("receiver", "The receiver's loops do not wrap", tuple(parts))
