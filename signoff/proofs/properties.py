"""What is proved of a design. Each part's checks are in the template of its name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...design import Design
from ...design.reduced import narrowed, reduced
from ...hdl.arrays.section import update_multiplier
from ...hdl.export import Verilog, export
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ..faults import Fault

INDUCTION = ("scorr -F 2 -C 100000", "pdr")
"""Signal correspondence proves what is inductive, and leaves the rest to PDR."""
PDR = ("lcorr", "pdr")
"""Only equal registers are merged first, which stays quick with thousands of them."""
REACHABILITY = ("scorr", "addflop", "reach -F 1000000 -B 5000000")
"""Every reachable state, as a BDD: counters that run side by side defeat PDR."""

# The cost of these proofs grows with the clocks in a pass, and with the bits of RAM.
_MOST_SLOTS = 128
_MOST_RAM_SLOTS = 3
_MOST_LANES = 256


class Subject:
    """A design with its Verilog, and the parts of it that the proofs speak of."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.verilog: Verilog = export(design)
        self.top = self.verilog.place()
        self.core = core = self.top.core
        self.array, self.step, self.events = core[Role.ARRAY], core[Role.STEP], core[Role.EVENTS]
        self.queue, self.taps = core[Role.OUTPUT_QUEUE], list(core.all(Role.TAP))

    def every(self, *roles: Role) -> tuple[Place, ...]:
        return tuple(place for role in roles for place in self.top.all(role))


@dataclass(frozen=True)
class Part:
    template: str
    claim: str
    subject: Subject
    faults: Mapping[str, Fault]
    """By the check that each must make fail."""
    abstraction: str
    free_nets: Iterable[Place] = ()
    free_instances: Iterable[Place] = ()
    """Their outputs may take any value on any clock, which only adds behaviours."""
    free_rams: bool = False
    alone: Place | None = None
    """The instance whose module is proved by itself, in place of the whole core."""
    engine: tuple[str, ...] = INDUCTION
    search_from: int = 0
    """A long trace is found far sooner if the shorter ones need not be ruled out first."""
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Proof:
    name: str
    title: str
    parts: tuple[Part, ...]
    reason: str = ""


def proofs(design: Design) -> list[Proof]:
    whole = Subject(design)
    return [_stream(whole), _bus(whole), _freeze(design), _wrap(whole), _skip(whole)]


def _stream(whole: Subject) -> Proof:
    s = Subject(reduced(whole.design, slots=_MOST_SLOTS))
    abstraction = "the arithmetic gives any value"
    error, done = s.core[Role.ERROR], s.core[Role.OUTPUT_STAGE] / "result_valid"
    sums, bank = (error / "sum_value", error / "reference_d"), s.every(Role.REGISTER_BANK)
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
    queue = whole.queue
    words = Part(
        "words",
        "Each result is offered once, on time, in order and unchanged, and holds while stalled",
        whole,
        {
            "held_while_stalled": Fault("the queue ignores a stall", queue / "ready", "1'b1"),
            "nothing_extra": Fault("the queue misses a handshake", queue / "ready", "1'b0"),
            "arrives_unchanged": Fault("a bit of y is stuck", queue / "oldest", "{sound} | 1"),
        },
        abstraction,
        free_nets=(queue / "result", queue / "push", whole.core / "accept"),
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
        "the filter gives any value; the master holds each request until it is taken",
        free_instances=(s.core,),
        context={"bank": bank},
    )
    return Proof("bus", title, (part,))


def _freeze(design: Design) -> Proof:
    if design.build.array.time_shared:
        s = Subject(narrowed(reduced(design, lanes=2, slots=_MOST_RAM_SLOTS)))
        slots = range(s.design.timing.taps_per_lane)
        weights: list[Any] = [(ram, slot) for ram in s.every(Role.WEIGHT_RAM) for slot in slots]
    else:
        s = Subject(reduced(design, lanes=_MOST_LANES))
        weights = [(register, None) for register in s.every(Role.WEIGHT_REGISTER)]
    timing = s.design.timing
    ignored = Fault("freeze is ignored", s.core[Role.SCHEDULE] / "freeze", "1'b0")
    part = Part(
        "freeze",
        "A weight changes only when an unfrozen sample's update is due, or by a load or restart",
        s,
        {"weights_stand_still": ignored},
        "the weight adders give any value",
        free_instances=s.every(Role.WEIGHT_ADDER, Role.REGISTER_BANK),
        engine=PDR,
        search_from=timing.reset_clocks + (timing.update_delay + 4) * timing.clocks_per_sample + 4,
        context={"weights": weights},
    )
    return Proof("freeze", "A frozen sample causes no update", (part,))


def _wrap(s: Subject) -> Proof:
    tap = s.taps[0]
    unchecked = Fault("overflow is ignored", tap[Role.WEIGHT_ADDER] / "overflow", "0")
    adder = Part(
        "wrap",
        "In the tap module, a weight takes its exact, rounded sum or stays as it is",
        s,
        {"exact_or_unchanged": unchecked},
        "the tap's inputs are free, and its product is any that a μ·e could give",
        free_nets=(tap[Role.UPDATE_MULTIPLIER] / "product",),
        free_rams=True,
        alone=tap,
        context={"fraction_bits": update_multiplier(s.design.structure).fraction_bits},
    )
    mu_e = Part(
        "gain",
        "μ·e is never the lowest code, so no update outgrows the adder's input",
        s,
        {"never_the_lowest_code": Fault("that code passes", s.step / "lowest_code", "1'b0")},
        "the sums, steps and multipliers give any value",
        free_instances=s.every(Role.ARRAY, Role.SCHEDULE, Role.LEVEL_METER, Role.UNCERTAINTY),
        engine=PDR,
    )
    return Proof("wrap", "No weight wraps", (adder, mu_e))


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
        "any regressor and μ·e; |a| ≤ 2^j and |b| ≤ 2^k give |a·b| ≤ 2^(j+k)",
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
        "any regressor, μ·e and product; (−a)·b = −(a·b)",
        free_nets=(tap[Role.MUXES] / "regressor", mu_e),
        free_instances=bank,
    )
    return Proof("skip", title, (skip, signs))
