"""What passes between the parts of a core, each as its source sees it.

A part declares only the members that it uses, so that no port of the Verilog is dead.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from amaranth import Module, Shape, Value
from amaranth.lib.wiring import In, Out, Signature, connect
from amaranth.utils import ceil_log2

from ..design.interface import Port
from ..design.structure import SignError, Structure
from .fixed import shape
from .words import word


def strobed(value: Shape) -> Signature:
    return Signature({"valid": Out(1), "value": Out(value)})


def sample_word(structure: Structure) -> Shape:
    return word(structure.formats.sample, structure.parts)


def samples(structure: Structure, per_beat: int = 1) -> Signature:
    """`start` marks the clock after a beat is accepted, from which all latencies count.

    `x` has the oldest samples first, and of those each input's in turn.
    """
    count = per_beat * structure.lines.samples_per_symbol * structure.lines.inputs
    return Signature({"start": Out(1), "x": Out(sample_word(structure)).array(count)})


def earlier(name: str, member: Any, per_beat: int) -> dict[str, Any]:
    """Beside a member for the last sample of a beat, one for the others, if there are any."""
    return {f"earlier_{name}": member.array(per_beat - 1)} if per_beat > 1 else {}


def in_beat(part: Any, name: str) -> list[Any]:
    """Such a member for each sample of a beat, oldest first."""
    return [*getattr(part, f"earlier_{name}", ()), getattr(part, name)]


def measured(structure: Structure, per_beat: int = 1) -> Signature:
    """The samples whose energy a normalised step is divided by: x, or else the filtered x and a
    share of x."""
    if not structure.lines.path:
        return samples(structure, per_beat)
    return Signature({"start": Out(1), "x": Out(shape(structure.formats.sample)).array(2)})


def leak(structure: Structure) -> dict[str, Any]:
    """The member of a core that leaks: one of its leak's `turns`, or 0 between leaks."""
    leak = structure.schedule.leak
    return {"leak": Out(leak.turn_bits)} if leak else {}


def mode(structure: Structure) -> Signature:
    """How a sample is to adapt. It holds from that sample's start until the next one's.

    `mu` is zero unless it is the sample's `turn`. `mu_lms` is the LMS step whatever the mode.
    """
    steps_alone = structure.feedback or isinstance(structure.update, SignError)
    return Signature(
        {
            "mu": Out(structure.step.mu_bits),
            **({"mu_lms": Out(structure.step.mu_bits)} if steps_alone else {}),
            "adapt": Out(1),
            **({"turn": Out(1)} if structure.schedule.update_every > 1 else {}),
            **({"lms_step": Out(1)} if structure.update.proportionate else {}),
            **leak(structure),
        }
    )


def magnitudes(structure: Structure) -> Signature:
    """Σ|w| and Σ|w·x|, which come with the sum."""
    formats, growth = structure.formats, ceil_log2(len(structure.forward_weights))
    return Signature(
        {
            "weights": Out(formats.coefficient.bits - 1 + growth),
            "terms": Out(formats.term.bits - 1 + growth),
        }
    )


def scaling(structure: Structure) -> Signature:
    """From a Kalman step to the lanes. It holds for a pass."""
    sample, coefficient = structure.formats.sample, structure.formats.coefficient
    return outputs(
        emphasis=1,
        epsilon_shift=ceil_log2(coefficient.bits),
        regressor_shift=ceil_log2(sample.bits + coefficient.bits - 3),
    )


def sizes(structure: Structure) -> Signature:
    """What those lanes measure: Σ|w|, Σ|regressor|, the peak of their samples and the sign of their
    sum."""
    formats, growth = structure.formats, ceil_log2(structure.lines.total_taps)
    bits = formats.coefficient.bits - 1 + growth
    return outputs(weights=bits, regressors=bits, peak=formats.sample.bits - 1, y_negative=1)


def event(structure: Structure, weight_access: bool) -> Signature:
    """Strobes that come only between samples, each answered by `done`.

    `flush` comes with a `restart` that must clear the delay lines too.
    """
    weight = shape(structure.formats.weight)
    access = {
        "load": Out(1),
        "read": Out(1),
        "address": Out(structure.address_bits),
        "wdata": Out(weight),
        "rdata": In(weight),
    }
    return Signature(
        {"restart": Out(1), "flush": Out(1), **(access if weight_access else {}), "done": In(1)}
    )


def replacing(event: Any) -> Value:
    """Those of an `event`'s strobes that give weights new values."""
    return event.restart | event.load if "load" in event.signature.members else event.restart


def outputs(**shapes: Shape | int) -> Signature:
    return Signature({name: Out(each) for name, each in shapes.items()})


def only(signature: Signature, *names: str) -> Signature:
    """Those of these members that it has."""
    return Signature({name: each for name, each in signature.members.items() if name in names})


def members(ports: Iterable[Port]) -> dict[str, Any]:
    """Ports of the interface table as members. An input left unconnected has its default."""
    return {
        port.name: (In if port.direction == "in" else Out)(port.width, init=port.default)
        for port in ports
    }


class Bundle:
    """Signals that exist already, as an interface."""

    def __init__(self, signature: Signature, signals: Mapping[str, Any]) -> None:
        self.signature = signature
        vars(self).update(signals)


def view(source: Any, signature: Signature) -> Bundle:
    """Some ports of `source` as an interface of their own."""
    return Bundle(signature, {name: getattr(source, name) for name in signature.members})


def feed(m: Module, source: Any, *sinks: Any) -> None:
    """Connects each sink to as much of `source` as it declares."""
    for sink in sinks:
        if sink.signature.members:
            connect(m, view(source, sink.signature.flip()), sink)


def forward(m: Module, outer: Any, inner: Any, ports: Iterable[Port]) -> None:
    """Connects these ports of a component to those of the same names on its submodule."""
    feed(m, outer, view(inner, Signature(members(ports))))
