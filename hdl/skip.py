"""`skip_updates`: update multipliers stand still when their product must round to zero.

A signed value whose `size` has its highest bit at place j lies within ±2^j. So a product lies
within ±2^(j+k), and up to half a weight's LSB it rounds to zero, since ties go to even. One mask,
made from the gain, marks the places j at which a regressor is large enough to matter.

A parallel core needs two things more, both against glitches, and neither changes a result:

- Its gain is at the end of a long path, and takes dozens of wrong values in each clock, each of
  which would set every multiplier going. So the operands wait a clock in registers, and a weight
  takes its update on the way into the next sample's filter multiplier.
- What glitches there now reaches the adder tree. So the operands are held as sign and magnitude:
  the product of two small magnitudes leaves the multiplier's upper bits at rest.
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .delay import delayed, strobes
from .fixed import add_with_carry, carry_to_even, drop_bits, magnitude, saturate, wire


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


def waits_a_clock(design: Design) -> bool:
    return design.skip_updates and design.architecture == "parallel"


def ports(design: Design) -> dict[str, Any]:
    """What a tap has besides. Left as they are, these skip only regressors of zero."""
    bits = design.weight_bits
    return {
        **({"skip_mask": In(bits, init=2**bits - 1)} if design.skip_updates else {}),
        **({"negate_gain": In(1)} if waits_a_clock(design) else {}),
    }


def shared_inputs(m: Module, design: Design, inputs: dict[str, Value]) -> dict[str, Value]:
    """A datapath's inputs to all its taps, by port name, as `skip_updates` changes them."""
    if not design.skip_updates:
        return inputs
    if waits_a_clock(design):
        # Between samples and while frozen, a gain of zero idles every multiplier.
        wanted = wire(m, "wanted_gain", Mux(inputs["adapt"], inputs["gain"], 0))
        negative, gain = _hold(m, "gain", wanted)
        inputs = inputs | {
            # The gain's range is symmetric, so its magnitude has no sign bit to carry.
            "gain": Cat(gain[:-1], 0).as_signed(),
            "negate_gain": negative,
            "adapt": strobes(m, "due_adapt", inputs["adapt"], 1)[-1],
            "leak": delayed(m, "due_leak", inputs["leak"]),
        }
    return inputs | {"skip_mask": skip_mask(m, design, inputs["gain"])}


def update_product(m: Module, design: Design, tap: Any, multiplier: Any, regressor: Value) -> Value:
    """regressor × the tap's gain on `multiplier`, or something that rounds to the same.

    Without `skip_updates` this is only wiring.
    """
    if not design.skip_updates:
        m.d.comb += [multiplier.a.eq(regressor), multiplier.b.eq(tap.gain)]
        return multiplier.product

    product = multiplier.product
    if waits_a_clock(design):
        negative, regressor = _hold(m, "regressor", regressor)
        product = _signed(m, design, product, wire(m, "subtract", negative ^ tap.negate_gain))
    m.submodules.skip = skip = Skip(design)
    m.d.comb += [
        skip.regressor.eq(regressor),
        skip.gain.eq(tap.gain),
        skip.mask.eq(tap.skip_mask),
        multiplier.a.eq(skip.a),
        multiplier.b.eq(skip.b),
    ]
    return product


def _hold(m: Module, name: str, value: Value) -> tuple[Value, Value]:
    """A clock later: whether `value` was negated, and the result. The lowest code cannot be."""
    negate = wire(m, f"{name}_negative", value[-1] & value[:-1].any())
    absolute = wire(m, f"{name}_magnitude", Mux(negate, -value, value), value.shape())
    return delayed(m, f"held_{name}_negative", negate), delayed(m, f"held_{name}", absolute)


def _signed(m: Module, design: Design, product: Value, negate: Value) -> Value:
    """Ties to even round alike on both sides of zero. Rounding first keeps a zero at rest."""
    shift, bits = design.formats.update_shift, len(product) - 1
    whole, carry = drop_bits(product[:bits].as_signed(), shift), carry_to_even(m, product, shift)
    rounded = add_with_carry(m, "rounded", whole, Const(0, 1), carry)
    change = wire(m, "signed_change", Mux(negate, -rounded, rounded))
    update = drop_bits(change, -shift)
    if shift < design.weight_bits:
        return update
    # Only so coarse a rounding can carry the largest product past the weight adder's input.
    return saturate(m, "update", update, bits)[0]
