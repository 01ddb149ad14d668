"""The delays inside an iCE40 DSP block, which nextpnr leaves out.

It takes every pin of the block for a register's, 0.1 ns from the clock, whichever registers are in
use. The figures here are the slowest of their kind in Project IceStorm's timings_up5k.txt, rounded
up. That file has none for part of the multiplier, so a path through part is charged the whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from .timing import Delays

# iCE40 UltraPlus Family Data Sheet (FPGA-DS-02008), sysDSP timing. It bounds the paths that begin
# and end inside a block.
LIMIT_MHZ = 50.0

_CLOCK_TO_OUT = 2.1
_SETUP = 0.5
_MULTIPLY = 9.1
_ADD = 5.3
_MULTIPLY_AND_ADD = 11.3
# The values of TOPOUTPUT_SELECT and BOTOUTPUT_SELECT that take the adder's result.
_SUM, _REGISTERED_SUM = 0, 1


@dataclass(frozen=True)
class Dsp:
    """An SB_MAC16, by its parameters in a netlist."""

    parameters: Mapping[str, str]

    def __getitem__(self, name: str) -> int:
        return int(self.parameters.get(name, "0"), 2)

    @property
    def selects(self) -> tuple[int, int]:
        """What drives the low and the high half of the output."""
        return self["BOTOUTPUT_SELECT"], self["TOPOUTPUT_SELECT"]

    @property
    def inputs_registered(self) -> bool:
        return bool(self["A_REG"] and self["B_REG"])

    @property
    def product_registered(self) -> bool:
        partial_products = ("TOP_8x8_MULT_REG", "BOT_8x8_MULT_REG", "PIPELINE_16x16_MULT_REG1")
        return bool(
            all(self[name] for name in partial_products) or self["PIPELINE_16x16_MULT_REG2"]
        )

    @property
    def registered(self) -> bool:
        """Whether the block's own registers lie both before and after its multiplier."""
        after = self.product_registered or set(self.selects) == {_REGISTERED_SUM}
        return self.inputs_registered and after

    def add_delays(self, delays: Delays, cell: str) -> None:
        """Replace nextpnr's figures for `cell` with these."""
        adds = bool({_SUM, _REGISTERED_SUM} & set(self.selects))
        multiply = _MULTIPLY_AND_ADD if adds else _MULTIPLY
        direct = [(cell, f"O_{n}") for n in range(32) if self.selects[n // 16] != _REGISTERED_SUM]
        clocked = self.product_registered or any(self[f"{bus}_REG"] for bus in "ABCD")
        for pin in [pin for pin in delays.launches if pin[0] == cell]:
            if pin not in direct:
                delays.launches[pin] = _CLOCK_TO_OUT
            elif clocked:
                delays.launches[pin] = _CLOCK_TO_OUT + multiply
            else:
                del delays.launches[pin]
        for pin in [pin for pin in delays.setups if pin[0] == cell]:
            bus = pin[1].partition("_")[0]
            operand, addend = bus in ("A", "B"), bus in ("C", "D") and adds
            if not (operand or addend) or self[f"{bus}_REG"]:
                delays.setups[pin] = _SETUP
                continue
            delays.setups[pin] = multiply if operand else _ADD
            if addend or not self.product_registered:
                for output in direct:
                    delays.arcs[output][pin] = delays.setups[pin]
