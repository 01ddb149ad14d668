"""The error of active noise control, which the air has formed already."""

from amaranth import Const, Module, Value

from .reference import Reference


class Microphone(Reference):
    """Rounds the sum to y, which saturates. e is the error microphone's sample."""

    def subtract(self, m: Module, suffix: str, target: Value, y: Value) -> tuple[Value, Value]:
        return target, Const(0, 1)
