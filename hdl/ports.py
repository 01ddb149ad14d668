"""The core's ports. One table gives its signature, its manifest and its Verilog header."""

from dataclasses import dataclass
from typing import Any, Literal

from amaranth.lib.wiring import In, Out

from ..design import Design
from .datapath import address_bits

FLAGS = ("y", "e", "gain", "weight")


@dataclass(frozen=True)
class Port:
    name: str
    direction: Literal["in", "out"]
    width: int
    meaning: str
    default: int = 0
    """For an input, what to tie it to for the design's own settings."""


CLOCK_PORTS = (
    Port("clk", "in", 1, "clock"),
    Port("rst", "in", 1, "synchronous reset, active high; one clock is enough"),
)


def field_bits(design: Design) -> int:
    """A stream field is a sample, sign-extended to whole bytes."""
    return -(-design.sample_bits // 8) * 8


def core_ports(design: Design) -> list[Port]:
    """The ports of `Core`, less the clock and reset."""
    field, steps, weight = field_bits(design), design.steps, design.formats.weight
    ports = [
        Port("s_axis_tdata", "in", field * (design.inputs + 1), "each x, lowest first, then d"),
        Port("s_axis_tlast", "in", 1, "comes out again with the sample's result"),
        Port("s_axis_tvalid", "in", 1, "a sample is offered"),
        Port("s_axis_tready", "out", 1, "the core can accept it"),
        Port("m_axis_tdata", "out", 2 * field, "y low, e high"),
        Port("m_axis_tlast", "out", 1, "the sample's s_axis_tlast"),
        Port("m_axis_tvalid", "out", 1, "a result is offered"),
        Port("m_axis_tready", "in", 1, "the receiver can take it", 1),
        Port("revert_to_lms", "in", 1, "this sample takes an LMS step"),
        Port("freeze", "in", 1, "this sample causes no update"),
    ]
    if design.slicer_levels:
        ports += [
            Port("train", "in", 1, "low: the decision replaces d for this sample", 1),
            Port("decision", "out", field, "the level nearest to y; goes with m_axis_tdata"),
        ]
    if design.protect:
        meaning = "the held weights made this result; goes with m_axis_tdata"
        ports.append(Port("protecting", "out", 1, meaning))
    meanings = {
        "mu_lms": f"the LMS step, {steps.lms_format}",
        "mu_ssslms": f"the {design.update} step, {steps.ssslms_format}",
        "warmup": "LMS steps after a reset or restart",
        "lms_period": "then an LMS step every so many samples; 0 for none",
    }
    for name, code in design.settings.items():
        ports.append(Port(name, "in", steps.widths[name], meanings[name], code))
    ports.append(Port("restart", "in", 1, "strobe: adapt again from the initial weights"))
    if design.weight_access:
        ports += [
            Port("weight_load", "in", 1, "strobe: store weight_wdata at weight_address"),
            Port("weight_read", "in", 1, "strobe: fetch the weight at weight_address"),
            Port("weight_address", "in", address_bits(design), "input x taps + tap"),
            Port("weight_wdata", "in", weight.bits, f"the weight to load, {weight}"),
            Port("weight_rdata", "out", weight.bits, "the weight last read, once busy has fallen"),
        ]
    return [
        *ports,
        Port("busy", "out", 1, "a reset or strobe is being served; strobes are ignored"),
        Port("saturated", "out", len(FLAGS), f"sticky flags, from bit 0: {', '.join(FLAGS)}"),
        Port("clear_saturated", "in", 1, "clears those flags"),
    ]


def members(ports: list[Port]) -> dict[str, Any]:
    """An Amaranth signature in which an input left unconnected has its default."""
    return {
        port.name: In(port.width, init=port.default) if port.direction == "in" else Out(port.width)
        for port in ports
    }
