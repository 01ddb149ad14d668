"""μ·e, formed once for all taps."""

from typing import Any

from amaranth import Cat, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..design import Design
from .delay import delayed, stage
from .fixed import carry_to_even, drop_bits, overflows, shape, wire


def gain_ports(design: Design) -> dict[str, Any]:
    return {
        "e": In(shape(design.formats.sample)),
        "step": In(shape(design.steps.lms_format)),
        "gain": Out(signed(design.weight_bits)),
        "clipped": Out(1),
    }


def finish_gain(m: Module, ports: Any, product: Value, shift: int, registered: bool) -> None:
    """Drives `gain` and `clipped` from `product` / 2^shift, rounded, within ±the top code."""
    bits = len(ports.gain)
    carry = carry_to_even(m, product, shift)
    # Sign-extended, so that there are always low bits to test.
    rounded = drop_bits(product, shift) + carry
    rounded = wire(m, "rounded", rounded, signed(max(len(rounded), bits + 1)))
    lowest = wire(m, "lowest_code", rounded[bits - 1] & (rounded[: bits - 1] == 0))
    clipped = wire(m, "out_of_range", overflows(rounded, bits) | lowest)
    rail = Cat(1, (~rounded[-1]).replicate(bits - 2), rounded[-1])
    m.d.comb += [
        ports.gain.eq(stage(m, "limited", Mux(clipped, rail, rounded[:bits]), registered)),
        ports.clipped.eq(stage(m, "was_clipped", clipped, registered)),
    ]


class Gain(wiring.Component):
    """`gain` follows `e` and `step` by `latency` clocks. In a folded core, `start` marks `e`."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._folded = design.architecture == "folded"
        self.latency = 0 if design.architecture == "parallel" else 2
        super().__init__(gain_ports(design) | ({"start": In(1)} if self._folded else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        registered = self.latency > 0
        # A folded core's step is long settled; this is the DSP block's operand register.
        step = delayed(m, "step_held", self.step, self._folded)
        if self._folded:
            # With an enable, Yosys takes an iCE40 DSP block's last register, not its middle one.
            product = delayed(m, "e_times_step", self.e * step, enable=self.start)
        else:
            product = stage(m, "e_times_step", self.e * step, registered)
        finish_gain(m, self, product, self._design.steps.gain_shift, registered)
        return m
