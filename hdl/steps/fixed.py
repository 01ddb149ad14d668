"""A step that is taken as it is given."""

from typing import Any

from amaranth import Module, Value

from ..stages import Stages, delayed
from ..words import named_parts
from .base import Step


class Fixed(Step):
    """μ·e, formed once for all taps, rounded and limited."""

    def mu(self, m: Module, stages: Stages) -> Value:
        """The step that meets e."""
        return stages.settle("mu", stages.carry("mu", self.mode.mu, *self.upstream))

    def times(self, e: Value, mu: Value) -> Value:
        return e * mu

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        stages, products = Stages(m, self.array), []
        mu = self.mu(m, stages)
        for suffix, e in named_parts(self.error.e, self.structure.parts):
            name, product = f"product{suffix}", self.times(e, mu)
            if self.array.time_shared:
                # With an enable, Yosys takes an iCE40 DSP block's last register, not the middle.
                product = delayed(m, f"{name}_after_multiply", product, enable=self.error.valid)
            else:
                product = stages.end(name, product, "multiply")
            products.append(product)
        self.limit(m, stages, products, self.structure.step.shift)
        return m
