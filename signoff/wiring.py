"""Verilog expressions for a net that is wired or timed wrongly. `{sound}` is its true value."""

from collections.abc import Iterable

from ..hdl.export.hierarchy import Place
from .axes import Axis, axes
from .faults import Fault


def joined(parts: Iterable[str]) -> str:
    """Lowest first."""
    return "{{" + ", ".join(reversed(list(parts))) + "}}"


def rearranged(order: Iterable[int], bits: int) -> str:
    """Fields of so many bits, taken from these places."""
    return joined(f"{{sound}}[{place * bits} +: {bits}]" for place in order)


def on_axis(word: Place, axis: Axis, change: str) -> str:
    """`change` is applied to one part, for which it has `{}`. It must keep the part's width."""
    parts = {each: "{sound}" + each.bits(word) for each in axes(axis.parts)}
    parts[axis] = change.replace("{}", parts[axis])
    return joined(parts.values())


def conjugated(word: Place) -> str:
    return on_axis(word, Axis(1, 2), "-{}")


def wrapped(net: Place, bits: int) -> str:
    """Its low bits, with their top one as the sign."""
    return joined([f"{{sound}}[{bits - 1}:0]", *[f"{{sound}}[{bits - 1}]"] * (net.width - bits)])


def late(description: str, net: Place, moves: str, words: int = 1) -> Fault:
    """The net as it was so many `moves` before."""
    name, last = f"late_{net.parent.name if net.parent else ''}_{net.name}", words - 1
    return Fault(
        description,
        net,
        f"{name}[{name}_at]",
        f"reg [{net.width - 1}:0] {name} [0:{last}]; reg [15:0] {name}_at = 0; "
        f"always @(posedge clk) if ({moves}) begin {name}[{name}_at] <= {{sound}}; "
        f"{name}_at <= {name}_at == {last} ? 0 : {name}_at + 1; end",
    )
