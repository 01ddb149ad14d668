"""What is proved of a design. Each part's checks are in the template of its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...design import Design
from ...design.reduced import reduced
from ...hdl.faults import Fault
from ...hdl.skip import waits_a_clock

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
_TAP = "datapath.tap_0"


@dataclass(frozen=True)
class Part:
    template: str
    claim: str
    design: Design
    faults: Mapping[str, Fault]
    """By the check that each must make fail."""
    abstraction: str
    free_nets: tuple[str, ...] = ()
    free_instances: tuple[str, ...] = ()
    """Their outputs may take any value on any clock, which only adds behaviours."""
    free_rams: bool = False
    alone: str | None = None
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
    return [_stream(design), _bus(design), _freeze(design), _wrap(design), _skip(design)]


def _stream(design: Design) -> Proof:
    shrunk = reduced(design, slots=_MOST_SLOTS)
    common: dict[str, Any] = {
        "abstraction": "the arithmetic gives any value",
        "context": {"queue_latency": 1 if design.architecture == "folded" else 2},
    }
    sums, bank = ("error.total", "error.d"), ("/registers",) * design.registers
    order = Part(
        "order",
        "Each accepted sample gives one result, in its turn and after a fixed time",
        shrunk,
        {
            "on_time_and_in_turn": Fault("a result is dropped", "datapath.done", "1'b0"),
            "no_result_without_a_sample": Fault("a result is made up", "datapath.done", "1'b1"),
        },
        free_nets=(*sums, "output_queue.room"),
        free_instances=bank,
        engine=REACHABILITY,
        **common,
    )
    words = Part(
        "words",
        "Each result is offered once, on time, in order and unchanged, and holds while stalled",
        design,
        {
            "held_while_stalled": Fault("the queue ignores a stall", "output_queue.ready", "1'b1"),
            "nothing_extra": Fault("the queue misses a handshake", "output_queue.ready", "1'b0"),
            "arrives_unchanged": Fault("a bit of y is stuck", "output_queue.oldest", "{sound} | 1"),
        },
        free_nets=("output_queue.result", "output_queue.push", "accept"),
        **common,
    )
    progress = Part(
        "progress",
        "The input is soon ready again after any sample, strobe or reset, if results are taken",
        shrunk,
        {"never_hangs": Fault("a strobe is never answered", "events.event_done", "1'b0")},
        free_nets=sums,
        free_instances=bank,
        engine=REACHABILITY,
        **common,
    )
    title = "The stream loses, repeats and reorders nothing"
    return Proof("stream", title, (order, words, progress))


def _bus(design: Design) -> Proof:
    title = "The AXI4-Lite handshake"
    if not design.registers:
        return Proof("bus", title, (), "the design has no register bank")
    part = Part(
        "bus",
        "Each request gets one response, in bounded time, and it holds until it is taken",
        design,
        {
            "responses_hold": Fault("the bank ignores a stall", "/registers.s_axil_rready", "1'b1"),
            "every_request_is_answered": Fault(
                "the bank misses reads", "/registers.s_axil_arvalid", "1'b0"
            ),
        },
        "the filter gives any value; the master holds each request until it is taken",
        free_instances=("/core",),
    )
    return Proof("bus", title, (part,))


def _freeze(design: Design) -> Proof:
    folded = design.architecture == "folded"
    shrunk = reduced(design, lanes=2 if folded else _MOST_LANES, slots=_MOST_RAM_SLOTS)
    if folded:
        narrow = {"weight_bits": 8, "guard_bits": 0, "weight_int_bits": 2, "initial_weights": None}
        steps = {"mu_lms": None, "mu_ssslms": None, "leak": 0.25 * bool(design.leak)}
        shrunk = shrunk.replace(**narrow, **steps)
    timing = shrunk.timing
    taps = [f"datapath.tap_{lane}" for lane in range(timing.lanes)]
    weights: list[tuple[Any, ...]] = [(f"{tap}.weight_register",) for tap in taps]
    if folded:
        slots = range(timing.taps_per_lane)
        rams = ["weight_ram", *["held_weight_ram"] * design.protect]
        weights = [(f"{tap}.{ram}", slot) for tap in taps for ram in rams for slot in slots]
    part = Part(
        "freeze",
        "A weight changes only when an unfrozen sample's update is due, or by a load or restart",
        shrunk,
        {"weights_stand_still": Fault("freeze is ignored", "schedule.freeze", "1'b0")},
        "the weight adders give any value",
        free_instances=(
            f"{_TAP}.weight_adder",
            *["/registers"] * design.registers,
            *["judge"] * design.protect,
        ),
        engine=PDR,
        search_from=timing.reset_clocks + (timing.update_delay + 4) * timing.clocks_per_sample + 4,
        context={"weights": weights},
    )
    return Proof("freeze", "A frozen sample causes no update", (part,))


def _wrap(design: Design) -> Proof:
    adder = Part(
        "wrap",
        "In the tap module, a weight takes its exact, rounded sum or stays as it is",
        design,
        {"exact_or_unchanged": Fault("overflow is ignored", f"{_TAP}.weight_adder.overflow", "0")},
        "the tap's inputs are free, and its product is any that a gain could give",
        free_nets=(f"{_TAP}.update_multiplier.product",),
        free_rams=True,
        alone=_TAP,
    )
    gain = Part(
        "gain",
        "The gain is never the lowest code, so no update outgrows the adder's input",
        design,
        {"never_the_lowest_code": Fault("that code passes", "gain_former.lowest_code", "1'b0")},
        "the sums, steps and multipliers give any value",
        free_instances=(
            "datapath",
            "schedule",
            *["level"] * design.normalise,
            *["judge"] * design.protect,
        ),
        engine=PDR,
    )
    return Proof("wrap", "No weight wraps", (adder, gain))


def _skip(design: Design) -> Proof:
    title = "The low-power skip changes nothing"
    if not design.skip_updates:
        return Proof("skip", title, (), "the design does not skip updates")
    tap, bank = f"datapath.tap_{design.timing.lanes - 1}", ("/registers",) * design.registers
    eager = Fault("too much is skipped", f"{tap}.skip.mask", "{sound} << 1")
    skip = Part(
        "skip",
        "The update multiplier gets its true operands, unless their product rounds to zero",
        design,
        {"skips_only_what_rounds_to_zero": eager},
        "any regressor and gain; |a| ≤ 2^j and |b| ≤ 2^k give |a·b| ≤ 2^(j+k)",
        free_nets=(f"{tap}.skip.regressor", "datapath.gain"),
        free_instances=bank,
    )
    signs = Part(
        "signs",
        "Operands that wait a clock as sign and magnitude give the same change, in time for the "
        "next sample",
        design,
        {"same_change": Fault("the gain's sign is lost", f"{tap}.negate_gain", "1'b0")},
        "any regressor, gain and product; (−a)·b = −(a·b)",
        free_nets=(f"{tap}.muxes.regressor", "datapath.gain"),
        free_instances=bank,
    )
    return Proof("skip", title, (skip, signs) if waits_a_clock(design) else (skip,))
