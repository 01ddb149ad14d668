"""Skipping in a parallel core, which needs two things more against glitches.

- Its μ·e is at the end of a long path, and takes dozens of wrong values in each clock, each of
  which would set every multiplier going. So the operands wait a clock in registers, and a weight
  takes its update on the way into the next sample's filter multiplier.
- What glitches there now reaches the adder tree. So the operands wait as sign and magnitude: the
  product of two small magnitudes leaves the multiplier's upper bits at rest.

Neither changes a result.
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from ...fixed import add_with_carry, carry_to_even, drop_bits, saturate, wire
from ...roles import Role, add_block
from ...stages import StageNames, delayed, valid_pipeline
from .mask import Skipping, SkippingMultiplier


class LateSkippingMultiplier(SkippingMultiplier):
    """The update multiplier, on magnitudes: `a` waits a clock here, and `b` has done so already.
    It gets zeros for operands if their product would round to zero."""

    def size(self, regressor: Value) -> Value:
        """Only the lowest code is still negative, and it is as large as any."""
        return Cat(0, regressor[:-2], regressor[-2:].any())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        negative, regressor = _sign_and_magnitude(m, "regressor", self.a)
        product = self.multiply(m, regressor)
        subtract = wire(m, "subtract", negative ^ self.b_negative)

        # Ties to even round alike on both sides of zero. Rounding first keeps a zero at rest.
        shift, bits = self.formats.update_shift, len(product) - 1
        whole = drop_bits(product[:bits].as_signed(), shift)
        rounded = add_with_carry(m, "rounded", whole, Const(0, 1), carry_to_even(m, product, shift))
        update = drop_bits(wire(m, "signed_change", Mux(subtract, -rounded, rounded)), -shift)
        if shift >= len(self.a):
            # Only so coarse a rounding can carry the largest product past the weight adder's input.
            update, _ = saturate(m, "update", update, bits)
        m.d.comb += self.product.eq(update)
        return m


class LateSkipping(Skipping):
    @property
    def shared(self) -> dict[str, Any]:
        return super().shared | {"mu_e_negative": Out(1)}

    def share(self, m: Module, update: dict[str, Value]) -> dict[str, Value]:
        # Between samples and while frozen, a μ·e of zero idles every multiplier.
        wanted = wire(m, "wanted_mu_e", Mux(update["adapt"], update["mu_e"], 0))
        negative, mu_e = _sign_and_magnitude(m, "mu_e", wanted)
        late = {
            # The range of μ·e is symmetric, so its magnitude has no sign bit to carry.
            "mu_e": Cat(mu_e[:-1], 0).as_signed(),
            "mu_e_negative": negative,
            "adapt": valid_pipeline(m, "adapt", update["adapt"], ["wait"])[-1],
        }
        if "leak" in update:
            late["leak"] = delayed(m, "leak_after_wait", update["leak"])
        return super().share(m, late)

    def add_multiplier(self, m: Module, tap: Any, stages: StageNames, gated: bool) -> Any:
        multiplier = LateSkippingMultiplier(self.formats, stages, gated, b_negative=In(1))
        m.d.comb += [multiplier.mask.eq(tap.skip_mask), multiplier.b_negative.eq(tap.mu_e_negative)]
        return add_block(m, Role.SKIPPING, multiplier)


def _sign_and_magnitude(m: Module, name: str, value: Value) -> tuple[Value, Value]:
    """A clock later: whether `value` was negated, and the result. The lowest code cannot be."""
    negate = wire(m, f"{name}_negated", value[-1] & value[:-1].any())
    absolute = wire(m, f"{name}_magnitude", Mux(negate, -value, value), value.shape())
    return (
        delayed(m, f"{name}_negated_after_wait", negate, role=Role.SKIPPING_REGISTER),
        delayed(m, f"{name}_after_wait", absolute, role=Role.SKIPPING_REGISTER),
    )
