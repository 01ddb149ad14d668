"""`skip_updates`: update multipliers stand still when their product must round to zero.

A signed value whose `size` has its highest bit at place j lies within ±2^j. So a product lies
within ±2^(j+k), and up to half a weight's LSB it rounds to zero, since ties go to even. One mask,
made from the gain, marks the places j at which a regressor is large enough to matter.
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .delay import delayed, strobes
from .fixed import magnitude, wire


def waits_a_clock(design: Design) -> bool:
    """Whether an update's operands wait in registers, and the weight takes it as it is next used.

    A parallel core's gain is at the end of a long path, and takes dozens of wrong values in each
    clock. Tested or multiplied there, each of them would set every multiplier going.
    """
    return design.skip_updates and design.architecture == "parallel"


def size(value: Value) -> Value:
    return Cat(value[-1], magnitude(value))


def skip_mask(m: Module, design: Design, gain: Value) -> Value:
    """Bit j is high if a regressor within ±2^j might, with this gain, change a weight."""
    gain_size, shift = wire(m, "gain_size", size(gain)), design.formats.update_shift
    lowest = [max(shift - place, 0) for place in range(design.weight_bits)]
    return wire(
        m, "skip_mask", Cat(gain_size[k:].any() if k < len(gain) else Const(0, 1) for k in lowest)
    )


class Skip(wiring.Component):
    """Passes both operands on, or zeros in their place if their product would round to zero."""

    def __init__(self, design: Design) -> None:
        operand = signed(design.weight_bits)
        super().__init__(
            {
                "regressor": In(operand),
                "gain": In(operand),
                "mask": In(design.weight_bits),
                "a": Out(operand),
                "b": Out(operand),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        matters = wire(m, "matters", (size(self.regressor) & self.mask).any())
        m.d.comb += [
            self.a.eq(Mux(matters, self.regressor, 0)),
            self.b.eq(Mux(matters, self.gain, 0)),
        ]
        return m


def ports(design: Design) -> dict[str, Any]:
    """What a tap has besides. Left at all ones, the mask skips only regressors of zero."""
    bits = design.weight_bits
    return {"skip_mask": In(bits, init=2**bits - 1)} if design.skip_updates else {}


def operands(m: Module, design: Design, tap: Any, regressor: Value) -> tuple[Value, Value]:
    """What a tap's update multiplier is to take. Without `skip_updates` this is only wiring."""
    if not design.skip_updates:
        return regressor, tap.gain
    m.submodules.skip = skip = Skip(design)
    m.d.comb += [skip.regressor.eq(regressor), skip.gain.eq(tap.gain), skip.mask.eq(tap.skip_mask)]
    return skip.a, skip.b


def shared_inputs(m: Module, design: Design, inputs: dict[str, Value]) -> dict[str, Value]:
    """A datapath's inputs to all its taps, by port name, as `skip_updates` changes them."""
    if not design.skip_updates:
        return inputs
    if waits_a_clock(design):
        # Between samples and while frozen, a gain of zero idles every multiplier.
        gain = wire(m, "wanted_gain", Mux(inputs["adapt"], inputs["gain"], 0))
        inputs = inputs | {
            "gain": delayed(m, "due_gain", gain),
            "adapt": strobes(m, "due_adapt", inputs["adapt"], 1)[-1],
            "leak": delayed(m, "due_leak", inputs["leak"]),
        }
    return inputs | {"skip_mask": skip_mask(m, design, inputs["gain"])}
