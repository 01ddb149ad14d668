"""μ·e over the energy in the delay lines, with no divider: logarithms subtract."""

from typing import Any

from amaranth import Module, Mux, Value
from amaranth.lib.wiring import In, connect

from ...design import structure as kinds
from .. import signatures
from ..errors import Error
from ..fixed import larger, wire
from ..roles import Role, add_block
from ..stages import Stages
from .base import Neighbours, Step
from .level import LevelMeter
from .logarithm import constant_log2, ignored_bits, log2

_DIVIDING = ("logarithm", "ratio")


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
        ports = super().ports(error) | {
            "samples": In(signatures.measured(structure, self.array.samples_per_beat))
        }
        if self.rule.needs_magnitudes:
            mode = signatures.only(signatures.mode(structure), "mu", "adapt", "lms_step")
            ports |= {"mode": In(mode), "magnitudes": In(signatures.magnitudes(structure))}
        return ports

    def join(self, m: Module, neighbours: Neighbours) -> Any:
        connect(m, neighbours.array.measured_samples(neighbours.inputs.samples), self.samples)
        if self.rule.needs_magnitudes:
            connect(m, neighbours.array.magnitudes, self.magnitudes)
        return super().join(m, neighbours)

    def elaborate(self, platform: Any) -> Module:
        m, with_peak = Module(), self.rule.needs_magnitudes
        meter = add_block(m, Role.LEVEL_METER, LevelMeter(self.structure, self.array, with_peak))
        signatures.feed(m, self.samples, meter.samples)
        stages, delta = Stages(m, self.array), self.rule.regularisation
        mu = stages.carry("mu", self.mode.mu, *self.upstream)
        energy = stages.carry("energy", meter.level.energy, *self.upstream[meter.latency :])
        energy = wire(m, "energy", energy)
        ignored = ignored_bits(delta)
        regularised = stages.settle("energy_and_delta", (energy + delta)[ignored:])
        regularised = _log(m, stages, "energy", regularised) + 32 * ignored
        squared_unit = 64 * self.structure.formats.sample.fraction
        divisor = regularised - squared_unit
        most: int | None = 32 * self.rule.mu_bits - constant_log2(delta) + squared_unit
        if self.rule.needs_magnitudes:
            lms_step = stages.carry("lms_step", self.mode.lms_step, *self.upstream, "logarithm")
            proportionate = self._proportionate_divisor(m, stages, meter, energy, regularised)
            divisor, most = Mux(lms_step, divisor, proportionate), None
        ratio = stages.end("log_ratio", _log(m, stages, "mu", mu) - divisor, "ratio")
        silent = stages.carry("silent", (energy < delta >> 8) | (mu == 0), *_DIVIDING)
        e = stages.carry("e", self.error.e, *_DIVIDING)
        self.multiply(m, stages, e, ratio, self.rule.shift + 6, silent, most)
        return m

    def _proportionate_divisor(
        self, m: Module, stages: Stages, meter: LevelMeter, energy: Value, regularised: Value
    ) -> Value:
        formats, taps = self.structure.formats, len(self.structure.forward_weights)
        fraction, error = formats.coefficient.fraction, self.structure.error
        error_stages = error.stages + error.learning_stages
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


def _log(m: Module, stages: Stages, name: str, value: Value) -> Value:
    return stages.end(f"log_{name}", log2(m, name, value), "logarithm")
