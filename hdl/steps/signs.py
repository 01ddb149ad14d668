"""The steps that take only the sign of e."""

from typing import Any

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.wiring import In

from .. import signatures
from ..errors import Error
from ..fixed import drop_bits, flip, sign
from ..stages import Stages
from ..words import joined, split
from .base import Step
from .fixed import Fixed


class SignedStep(Fixed):
    """μ with the sign of e, or zero, formed once for all taps, rounded and limited."""

    def times(self, e: Value, mu: Value) -> Value:
        signed_mu = flip(Cat(Mux(e.any(), mu, 0), 0).as_signed(), e[-1]) + e[-1]
        return drop_bits(signed_mu, -self.structure.formats.sample.fraction)


class ErrorSign(Step):
    """The sign of e, for regressors that hold μ already. It is zero if e or μ is."""

    def ports(self, error: Error) -> dict[str, Any]:
        mode = signatures.only(signatures.mode(self.structure), "mu")
        return super().ports(error) | {"mode": In(mode)}

    def elaborate(self, platform: Any) -> Module:
        m, names = Module(), self.structure.step.stages
        stages = Stages(m, self.array)
        steps = stages.carry("steps", self.mode.mu.any(), *self.upstream)
        signs = joined([sign(e) for e in split(self.error.e, self.structure.parts)])
        m.d.comb += [
            self.mu_e.valid.eq(stages.valid("valid", self.error.valid, *names)),
            self.mu_e.value.eq(stages.end("mu_e", Mux(steps, signs, 0), *names)),
            self.clipped.eq(0),
        ]
        return m
