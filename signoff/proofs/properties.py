"""What is proved of a design. Each part's checks are in the template of its name."""

from typing import Any

from ...design import Design
from ...design.build import Sharing
from ...design.reduced import narrowed, reduced, with_short_beats
from ...hdl.arrays.section import update_multiplier
from ...hdl.roles import Role
from ..axes import Axis, axes
from ..faults import Fault
from ..wiring import on_axis
from . import receiver
from .parts import PDR, REACHABILITY, Part, Proof, Subject

# The cost of these proofs grows with the clocks in a pass, and with the bits of RAM.
_MOST_SLOTS = 128
_MOST_RAM_SLOTS = 3
_MOST_LANES = 256
_MOST_SLICED_SLOTS = 64
_MOST_SAMPLES_A_CLOCK = 2
# No proof looks inside a multiplier.
_TRUE_PRODUCTS = "that |a·b| is |a|·|b|, and (−a)·b is −(a·b)"
_BOUNDED_UPDATES = "that an update is no larger than its operands allow"


def proofs(design: Design) -> list[Proof]:
    whole = Subject(design)
    usual = [_stream(whole), _bus(whole), _freeze(whole), _wrap(whole), _skip(whole)]
    return usual + [proof for proof in (_slices(design), receiver.loops(whole)) if proof.parts]


def _stream(whole: Subject) -> Proof:
    s = Subject(reduced(whole.design, slots=_MOST_SLOTS))
    abstraction = "the arithmetic gives any value"
    done, bank = s.core[Role.OUTPUT_STAGE] / "result_valid", s.every(Role.REGISTER_BANK)
    sums = [error / net for error in s.every(Role.ERROR) for net in ("sum_value", "reference_d")]
    order = Part(
        "order",
        "Each accepted sample gives one result, in its turn and after a fixed time",
        s,
        {
            "on_time_and_in_turn": Fault("a result is dropped", done, "1'b0"),
            "no_result_without_a_sample": Fault("a result is made up", done, "1'b1"),
        },
        abstraction,
        free_nets=(*sums, s.queue / "room"),
        free_instances=bank,
        engine=REACHABILITY,
    )
    narrow = Subject(with_short_beats(whole.design, _MOST_SAMPLES_A_CLOCK))
    queue = narrow.queue
    words = Part(
        "words",
        "Each result is offered once, on time, in order and unchanged, and holds while stalled",
        narrow,
        {
            "held_while_stalled": Fault("the queue ignores a stall", queue / "ready", "1'b1"),
            "nothing_extra": Fault("the queue misses a handshake", queue / "ready", "1'b0"),
            "arrives_unchanged": Fault("a bit of y is stuck", queue / "oldest", "{sound} | 1"),
        },
        abstraction,
        free_nets=(queue / "result", queue / "push", narrow.core / "accept"),
    )
    progress = Part(
        "progress",
        "The input is soon ready again after any sample, strobe or reset, if results are taken",
        s,
        {"never_hangs": Fault("a strobe is never answered", s.events / "event_done", "1'b0")},
        abstraction,
        free_nets=sums,
        free_instances=bank,
        engine=REACHABILITY,
    )
    title = "The stream loses, repeats and reorders nothing"
    return Proof("stream", title, (order, words, progress))


def _bus(s: Subject) -> Proof:
    title = "The AXI4-Lite handshake"
    if not s.design.build.bus:
        return Proof("bus", title, (), "the design has no register bank")
    bank = s.top[Role.REGISTER_BANK]
    deaf = Fault("the bank misses reads", bank / "s_axil_arvalid", "1'b0")
    part = Part(
        "bus",
        "Each request gets one response, in bounded time, and it holds until it is taken",
        s,
        {
            "responses_hold": Fault("the bank ignores a stall", bank / "s_axil_rready", "1'b1"),
            "every_request_is_answered": deaf,
        },
        "the filter gives any value",
        "that the master holds each request until it is taken",
        free_instances=(s.core,),
        context={"bank": bank},
    )
    return Proof("bus", title, (part,))


def _freeze(whole: Subject) -> Proof:
    design = whole.design
    if design.build.array.time_shared:
        s = Subject(narrowed(reduced(design, lanes=2, slots=_MOST_RAM_SLOTS)))
        slots = range(s.design.timing.taps_per_lane)
        weights: list[Any] = [(ram, slot) for ram in s.every(Role.WEIGHT_RAM) for slot in slots]
    else:
        s = Subject(reduced(design, lanes=_MOST_LANES))
        weights = [(w, None) for tap in s.taps for w in tap.all(Role.WEIGHT_REGISTER)]
    timing, every = s.design.timing, design.structure.schedule.update_every
    # The first turn, its delay, and a few samples more.
    clocks = timing.clocks_for(timing.update_delay + 2 * every) + 2 * timing.clocks_per_sample
    its_turn = ", whose turn it was," * (every > 1)
    ignored = Fault("freeze is ignored", s.core[Role.SCHEDULE] / "freeze", "1'b0")
    part = Part(
        "freeze",
        f"A weight on x changes only when the update of an unfrozen sample{its_turn} is due, "
        "or by a load or restart",
        s,
        {"weights_stand_still": ignored},
        "the weight adders give any value",
        free_instances=s.every(Role.WEIGHT_ADDER, Role.REGISTER_BANK),
        engine=PDR,
        search_from=timing.reset_clocks + clocks + 4,
        calm=True,
        context={"weights": weights},
    )
    return Proof("freeze", "A frozen sample causes no update", (part, *receiver.freeze(whole)))


def _wrap(s: Subject) -> Proof:
    parts = [kind(s, axis) for kind in (_adder, _gain) for axis in axes(s.design.structure.parts)]
    return Proof("wrap", "No weight wraps", (*parts, *receiver.wrap(s)))


def _adder(s: Subject, axis: Axis) -> Part:
    tap, structure = s.taps[0], s.design.structure
    adder = axis.block(tap, Role.WEIGHT_ADDER)
    # A complex update is a sum of products, and a shared multiplier's comes through a RAM.
    direct = structure.parts == 1 and Role.UPDATE_MULTIPLIER in tap
    source = tap[Role.UPDATE_MULTIPLIER] / "product" if direct else adder / "update"
    fraction_bits = update_multiplier(structure).fraction_bits
    return Part(
        "wrap",
        axis.named("In the tap module, a weight takes its exact, rounded sum or stays as it is"),
        s,
        {"exact_or_unchanged": Fault("overflow is ignored", adder / "overflow", "0")},
        "the tap's inputs are free, and its update is any that a μ·e could give",
        _BOUNDED_UPDATES,
        free_nets=(source,),
        free_rams=True,
        alone=tap,
        context={"axis": axis, "source": source, "fraction_bits": fraction_bits},
        suffix=axis.suffix,
    )


def _gain(s: Subject, axis: Axis) -> Part:
    mu_e, limited = s.step / "mu_e_value", f"lowest_code{axis.suffix}"
    # With signs, a μ of exactly that code may not exist, so the fault puts the code there itself.
    fault = Fault(
        "that code is given",
        mu_e,
        on_axis(mu_e, axis, f"{mu_e.width // axis.parts}'d1 << {mu_e.width // axis.parts - 1}"),
    )
    if limits := not s.design.structure.update.uses_signs:
        fault = Fault("that code passes", s.step / limited, "1'b0")
    roles = Role.ARRAY, Role.SCHEDULE, Role.ERROR, Role.LEVEL_METER, Role.UNCERTAINTY
    return Part(
        "gain",
        axis.named("μ·e is never the lowest code, so no update outgrows the adder's input"),
        s,
        {"never_the_lowest_code": fault},
        "the errors, steps and multipliers give any value",
        free_instances=s.every(*roles),
        engine=PDR,
        context={"axis": axis, "limits": limits},
        suffix=axis.suffix,
    )


def _slices(design: Design) -> Proof:
    title = "A shared multiplier serves both of its uses"
    if not isinstance(design.build.array, Sharing):
        return Proof("slices", title, ())
    s = Subject(reduced(design, lanes=2, slots=_MOST_SLICED_SLOTS))
    last = s.design.timing.taps_per_lane - 1
    short = f"{{sound}} && slice_slot != {last}"
    greedy = Fault("the update takes it always", s.taps[0] / "multiplying", "1'b1")
    part = Part(
        "slices",
        "Each tap's update is stored before it is added, and never takes the multiplier or a "
        "port of the RAM from a sample",
        s,
        {
            "stored_before_it_is_added": Fault("a tap is left out", s.array / "slice_reads", short),
            "multiplier_has_one_use": greedy,
        },
        "the arithmetic gives any value",
        free_instances=s.every(Role.REGISTER_BANK),
        engine=REACHABILITY,
    )
    return Proof("slices", title, (part,))


def _skip(s: Subject) -> Proof:
    title = "The low-power skip changes nothing"
    if not s.design.build.skipping:
        return Proof("skip", title, (), "the design does not skip updates")
    tap, mu_e, bank = s.taps[-1], s.array / "mu_e_value", s.every(Role.REGISTER_BANK)
    eager = Fault("too much is skipped", tap[Role.SKIPPING] / "mask", "{sound} << 1")
    skip = Part(
        "skip",
        "The update multiplier gets its true operands, unless their product rounds to zero",
        s,
        {"skips_only_what_rounds_to_zero": eager},
        "any regressor and μ·e",
        _TRUE_PRODUCTS,
        free_nets=(tap[Role.SKIPPING] / "regressor", mu_e),
        free_instances=bank,
    )
    if not s.design.build.updates_late:
        return Proof("skip", title, (skip,))
    signs = Part(
        "signs",
        "Operands that wait a clock as sign and magnitude give the same change, in time for the "
        "next sample",
        s,
        {"same_change": Fault("the sign of μ·e is lost", tap / "mu_e_negative", "1'b0")},
        "any regressor, μ·e and product",
        _TRUE_PRODUCTS,
        free_nets=(tap[Role.MUXES] / "regressor", mu_e),
        free_instances=bank,
    )
    return Proof("skip", title, (skip, signs))
