"""A step that is halved, once or more, while x is like a constant or a tone."""

from itertools import product
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ...design import structure as kinds
from ...design.build import Array
from .. import signatures
from ..delay import SampleDelay
from ..errors import Error
from ..fixed import drop_bits, flip, kept, magnitude, shape, wire
from ..roles import Role, add_block
from ..stages import Stages
from ..words import split
from .base import Neighbours
from .fixed import Fixed


def _heard(structure: kinds.Structure) -> Signature:
    """Each part of each input's newest sample, and then of those at the rule's ages, in the beats
    whose turn it is to adapt."""
    assert isinstance(structure.step, kinds.BackedOff)
    count = structure.lines.inputs * structure.parts * (1 + len(structure.step.ages))
    x = Out(shape(structure.formats.sample)).array(count)
    return Signature({"start": Out(1), "x": x})


class ToneMeter(wiring.Component):
    """Correlates each x with the signs of the samples before it, and says how often to halve the
    step: once for each bit of `halvings` that is set, from the lowest up.

    `halvings` follows a sample's start by `latency` clocks. It rises at once, and falls slowly,
    since a tone that has ended is still in the delay lines.
    """

    stages = ("average", "compare", "hold")
    latency = len(stages)

    def __init__(self, structure: kinds.Structure, array: Array) -> None:
        assert isinstance(structure.step, kinds.BackedOff)
        self._rule, self._array = structure.step, array
        super().__init__(
            {
                "samples": In(_heard(structure)),
                "halvings": Out(len(self._rule.thresholds)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, rule = Module(), self._rule
        stages = Stages(m, self._array)
        sizes = [size for n, x in enumerate(self.samples.x) for size in self._correlate(m, n, x)]
        passed = Cat(Cat(size >= level for size in sizes).any() for level in rule.thresholds)
        wanted = stages.end("wanted", passed, "compare")

        waited = Signal(range(rule.hold))
        enough = wire(m, "still_wanted", ~(self.halvings & ~wanted).any())
        over = wire(m, "hold_over", waited == rule.hold - 1)
        with m.If(stages.valid("valid", self.samples.start, "average", "compare")):
            m.d.sync += [
                waited.eq(Mux(enough | over, 0, waited + 1)),
                self.halvings.eq(wanted | Mux(over, self.halvings >> 1, self.halvings)),
            ]
        return m

    def _correlate(self, m: Module, index: int, sample: Value) -> list[Value]:
        """The magnitude of one input's average at each lag."""
        rule, sizes = self._rule, []
        x = wire(m, f"coarse_x_{index}", drop_bits(sample, rule.dropped_bits))
        is_newest = index < len(self.samples.x) // (1 + len(rule.ages))
        lags = rule.lags if is_newest else rule.lags[:1]
        signs = Signal(max(lags), name=f"past_signs_{index}")
        with m.If(self.samples.start):
            m.d.sync += signs.eq(Cat(x[-1], signs))
        for lag in lags:
            name = f"{index}_at_lag_{lag}"
            total = Signal(signed(len(x) + rule.average_bits), name=f"correlation_{name}")
            mean = drop_bits(total, rule.average_bits)
            gap = kept(m, f"gap_{name}", flip(x, signs[lag - 1]) - mean)
            with m.If(self.samples.start):
                m.d.sync += total.eq(total + gap)
            sizes.append(wire(m, f"size_{name}", magnitude(mean)))
        return sizes


class BackedOff(Fixed):
    """μ·e, formed once for all taps, rounded and limited. μ is smaller while x is like a constant
    or a tone, on which a delayed update would be unstable."""

    def ports(self, error: Error) -> dict[str, Any]:
        return super().ports(error) | {"samples": In(_heard(self.structure))}

    def join(self, m: Module, neighbours: Neighbours) -> Any:
        structure, samples = self.structure, neighbours.inputs.samples
        assert isinstance(structure.step, kinds.BackedOff)
        inputs, parts = structure.lines.inputs, []
        for age, channel in product((0, *structure.step.ages), range(inputs)):
            beats, back = divmod(age, len(samples.x) // inputs)
            x = samples.x[channel::inputs][~back]
            if beats:
                delay = SampleDelay(x.shape(), beats - 1, self.array.ram_style)
                m.submodules[f"x{channel}_at_age_{age}"] = delay
                m.d.comb += [delay.advance.eq(samples.start), delay.i.eq(x)]
                x = delay.o
            parts += split(x, structure.parts)
        m.d.comb += [port.eq(part) for port, part in zip(self.samples.x, parts, strict=True)]
        turns = structure.schedule.update_every > 1
        start = samples.start & neighbours.mode.turn if turns else samples.start
        m.d.comb += self.samples.start.eq(start)
        return super().join(m, neighbours)

    def mu(self, m: Module, stages: Stages) -> Value:
        meter = add_block(m, Role.LEVEL_METER, ToneMeter(self.structure, self.array), "tone_meter")
        signatures.feed(m, self.samples, meter.samples)
        *early, last = self.upstream
        full = mu = stages.carry("mu", self.mode.mu, *early)
        halvings = stages.carry("halvings", meter.halvings, *early[meter.latency :])
        for bit in range(len(halvings)):
            mu = wire(m, f"mu_halved_{bit + 1}", Mux(halvings[bit], full >> bit + 1, mu))
        return stages.end("mu", mu, last)
