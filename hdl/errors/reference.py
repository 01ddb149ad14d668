"""The error against a reference signal."""

from amaranth import Module, Value

from ..stages import Stages
from .base import Error


class Reference(Error):
    """Rounds the sum to y, and forms e = d − y. Both saturate."""

    def target(self, m: Module, stages: Stages, y: Value, d: Value) -> Value:
        return d
