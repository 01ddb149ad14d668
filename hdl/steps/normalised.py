"""μ·e over the energy in the delay lines, with no divider: logarithms subtract."""

from typing import Any

from amaranth import Cat, Module, Mux, Value, signed, unsigned
from amaranth.lib.wiring import In, connect

from ...design import structure as kinds
from .. import signatures
from ..errors import Error
from ..fixed import larger, lookup, overflows, wire
from ..multiplier import Multiplier
from ..roles import Role, add_block
from ..stages import Stages, registered
from .base import Neighbours, Step
from .level import LevelMeter
from .logarithm import MANTISSAS, constant_log2, log2

_DIVIDING = ("logarithm", "ratio")
_MULTIPLYING = ("operands", "multiply")


class Normalised(Step):
    """μ·e over the energy in the delay lines, formed once for all taps, rounded and limited.

    In a folded core the inputs hold, and all but e come early: Σ|w·x| by two clocks and the rest
    by four. It spends those clocks on further registers.
    """

    @property
    def rule(self) -> kinds.Normalised:
        assert isinstance(self.structure.step, kinds.Normalised)
        return self.structure.step

    def ports(self, error: Error) -> dict[str, Any]:
        structure = self.structure
        ports = super().ports(error) | {"samples": In(signatures.samples(structure))}
        if self.rule.needs_magnitudes:
            mode = signatures.only(signatures.mode(structure), "mu", "adapt", "lms_step")
            ports |= {"mode": In(mode), "magnitudes": In(signatures.magnitudes(structure))}
        return ports

    def join(self, m: Module, neighbours: Neighbours) -> Any:
        connect(m, neighbours.inputs.samples, self.samples)
        if self.rule.needs_magnitudes:
            connect(m, neighbours.array.magnitudes, self.magnitudes)
        return super().join(m, neighbours)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self.divide(m, self.add_meter(m, self.rule.needs_magnitudes), self.mode.mu)
        return m

    def add_meter(self, m: Module, with_peak: bool) -> LevelMeter:
        meter = add_block(m, Role.LEVEL_METER, LevelMeter(self.structure, self.array, with_peak))
        signatures.feed(m, self.samples, meter.samples)
        return meter

    def divide(self, m: Module, meter: LevelMeter, mu: Value) -> None:
        stages, delta = Stages(m, self.array), self.rule.regularisation
        mu = stages.carry("mu", mu, *self.upstream)
        energy = stages.carry("energy", meter.level.energy, *self.upstream[meter.latency :])
        energy = wire(m, "energy", energy)
        regularised = _log(m, stages, "energy", stages.settle("energy_and_delta", energy + delta))
        divisor = regularised - 64 * self.structure.formats.sample.fraction
        if self.rule.needs_magnitudes:
            lms_step = stages.carry("lms_step", self.mode.lms_step, *self.upstream, "logarithm")
            proportionate = self._proportionate_divisor(m, stages, meter, energy, regularised)
            divisor = Mux(lms_step, divisor, proportionate)
        ratio = stages.end("log_ratio", _log(m, stages, "mu", mu) - divisor, "ratio")
        silent = stages.carry("silent", (energy < delta >> 8) | (mu == 0), *_DIVIDING)
        self._scale(m, stages, ratio, silent)

    def _proportionate_divisor(
        self, m: Module, stages: Stages, meter: LevelMeter, energy: Value, regularised: Value
    ) -> Value:
        formats, taps = self.structure.formats, self.structure.lines.total_taps
        fraction, error_stages = formats.coefficient.fraction, self.structure.error.stages
        weights = stages.carry("weights", self.magnitudes.weights, *error_stages)
        terms = stages.carry("terms", self.magnitudes.terms, *error_stages)
        peak = stages.carry("peak", meter.level.peak, *self.upstream[meter.latency :])

        assert self.rule.epsilon_shift is not None
        epsilons = max(taps * 2**fraction // 2**self.rule.epsilon_shift, 1)
        weights = stages.settle("weights_and_epsilons", weights + epsilons)
        weights = _log(m, stages, "weights", weights)
        # δ's share stops growing at Σ|w| = 8.
        loud = 32 * (fraction + 3)
        regularised = stages.settle("regularised", regularised + Mux(weights > loud, loud, weights))
        bare = stages.settle("bare", _log(m, stages, "bare_energy", energy) + weights)
        mean = wire(m, "larger_product", larger(regularised, bare))
        mean -= 32 * (2 * formats.sample.fraction + fraction) + constant_log2(taps)
        floor = _log(m, stages, "peak", peak) + _log(m, stages, "terms", terms)
        floor -= 32 * (formats.sample.fraction + formats.term.fraction + 2)
        return larger(stages.settle("mean_divisor", mean), stages.settle("floor", floor))

    def _scale(self, m: Module, stages: Stages, ratio: Value, silent: Value) -> None:
        """e × 2^(ratio / 32): a mantissa from a table, then a shift."""
        sample_bits, bits = len(self.error.e), len(self.mu_e.value)
        # Past these shifts every product rounds to zero, or saturates.
        lowest, highest = sample_bits + 8, -bits
        shift = wire(m, "shift_down", self.rule.shift + 6 - ratio[5:].as_signed())
        shift_up = Mux(shift > lowest, 0, Mux(shift < highest, lowest - highest, lowest - shift))
        shift_up = wire(m, "shift_up", shift_up, unsigned((lowest - highest).bit_length()))
        shift_up = stages.end("shift", shift_up, *_MULTIPLYING)

        multiplier = Multiplier(sample_bits, 8, registered(self.array, _MULTIPLYING))
        m.submodules.multiplier = multiplier
        m.d.comb += [
            multiplier.a.eq(stages.carry("e", self.error.e, *_DIVIDING)),
            multiplier.b.eq(Mux(silent, 0, lookup(MANTISSAS, ratio[:5], 7))),
        ]
        scaled = signed(len(multiplier.product) + lowest - highest)
        scaled = stages.settle("scaled", wire(m, "shifted", multiplier.product << shift_up, scaled))
        # Two bits stand in for all those past the range of μ·e, to shorten the rounding's carry.
        kept = lowest + bits + 1
        narrowed = Cat(scaled[:kept], scaled[-1] ^ overflows(scaled, kept), scaled[-1]).as_signed()
        self.limit(m, stages, wire(m, "narrowed", narrowed), lowest)


def _log(m: Module, stages: Stages, name: str, value: Value) -> Value:
    return stages.end(f"log_{name}", log2(m, name, value), "logarithm")
