"""What feeds a second delay line, for updates whose regressors do not depend on the weights.

Each is then made once, and not in every tap. In a pipelined core it also waits once for its μ·e.
"""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ...design import Format
from ...design.build import Array, Pipelined
from ...design.structure import SignData, SignError, Structure
from .. import signatures
from ..delay import SampleDelay
from ..fixed import round_to_symmetric, sign, wire
from ..words import joined, named_parts, word

_SCALING = ("multiply", "limit")


def has_second_line(structure: Structure, array: Array) -> bool:
    rule = structure.update
    return bool(rule.uses_signs or structure.lines.path) or (
        array.overlapped and not rule.proportionate
    )


def line_format(structure: Structure) -> Format:
    formats = structure.formats
    return formats.regressor_lms if structure.update.uses_signs else formats.sample


class SecondLine(wiring.Component):
    """The regressors for `samples`: x, its sign, or μ·x.

    A pipelined core gets them as many beats late as its taps get μ·e. A folded core gets them
    before its lanes' delay lines move.
    """

    def __init__(self, structure: Structure, array: Array) -> None:
        self._structure, self._array = structure, array
        samples = signatures.samples(structure, array.samples_per_beat)
        # Samples of a beat that are older than the last tap's take no part in its update.
        x = samples.members["x"]
        count = min(*x.dimensions, structure.lines.total_taps)
        samples = Signature({**samples.members, "x": Out(x.shape).array(count)})
        regressors = Out(word(line_format(structure), structure.parts))
        stepped = ["mu_lms"] * isinstance(structure.update, SignError)
        super().__init__(
            {
                "samples": In(samples if array.overlapped else signatures.only(samples, "x")),
                "mode": In(signatures.only(signatures.mode(structure), *stepped)),
                "x": regressors.array(count),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, structure, array = Module(), self._structure, self._array
        for place, (sample, port) in enumerate(zip(self.samples.x, self.x, strict=True)):
            parts = named_parts(sample, structure.parts)
            regressor = joined([self._regressor(m, f"{place}{s}", x) for s, x in parts])
            if isinstance(array, Pipelined):
                beats = structure.schedule.update_delay // array.samples_per_beat
                beats -= len(array.update_stages)
                beats -= len(_SCALING) * isinstance(structure.update, SignError)
                # Its output is a register, which is one more.
                delay = SampleDelay(port.shape(), beats - 1, array.ram_style)
                m.submodules[f"delay_{place}"] = delay
                m.d.comb += [delay.advance.eq(self.samples.start), delay.i.eq(regressor)]
                regressor = delay.o
            m.d.comb += port.eq(regressor)
        return m

    def _regressor(self, m: Module, name: str, x: Value) -> Value:
        structure = self._structure
        if not isinstance(structure.update, SignError):
            return sign(x) if isinstance(structure.update, SignData) else x
        bits = structure.formats.regressor_lms.bits
        product = self._end(m, f"product_{name}", _SCALING[0], x * self.mode.mu_lms)
        stepped, _ = round_to_symmetric(m, f"_{name}", product, structure.step.shift, bits)
        return self._end(
            m, f"stepped_{name}", _SCALING[1], wire(m, "fitted", stepped, signed(bits))
        )

    def _end(self, m: Module, name: str, stage: str, value: Value) -> Value:
        """Reset clears these registers, since they stand for the samples before it."""
        if not self._array.registered:
            return wire(m, name, value)
        register = Signal(value.shape(), name=f"{name}_after_{stage}")
        m.d.sync += register.eq(
            Mux(self.samples.start, value, register) if self._array.overlapped else value
        )
        return register
