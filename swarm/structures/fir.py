"""The FIR filter of eq. 1: a Volterra filter of degree 1."""

from typing import Any, Self

from scipy.signal import convolve

from ..engine.simd import Floats
from .volterra import Volterra


class FIR(Volterra):
    name = "fir"
    usage = "fir:ORDER"

    def __init__(self, order: int) -> None:
        super().__init__(order, degree=1)

    def __str__(self) -> str:
        return f"fir:{self.reach}"

    @classmethod
    def from_orders(cls, *orders: int) -> Self | None:
        return cls(*orders) if len(orders) == 1 else None

    def output(self, parameters: Floats, x: Floats) -> Floats:
        return convolve(x, parameters)[: len(x)]

    def coefficients(self, parameters: Floats, delay: int = 0) -> dict[str, Any]:
        return {"b": [0.0] * delay + parameters.tolist(), "a": [1.0]}
