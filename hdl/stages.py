"""Pipeline registers, each named after what it holds and the stage that it ends."""

from collections.abc import Sequence

from amaranth import Const, Module, Signal, Value

from ..design.build import Array
from .fixed import wire
from .roles import Role, attributes

StageNames = tuple[str, ...]


def delayed(
    m: Module,
    name: str,
    value: Value,
    clocks: int = 1,
    *,
    enable: Value | None = None,
    role: Role | None = None,
) -> Value:
    """Data, `clocks` later; with `enable`, only clocks on which that is high count."""
    if isinstance(value, Const):
        return value
    for clock in range(clocks):
        suffix = f"_{clock + 1}" if clocks > 1 else ""
        register = Signal(
            value.shape(), name=name + suffix, reset_less=True, attrs=attributes(role)
        )
        if enable is None:
            m.d.sync += register.eq(value)
        else:
            with m.If(enable):
                m.d.sync += register.eq(value)
        value = register
    return value


def valid_pipeline(m: Module, name: str, strobe: Value, stages: Sequence[str]) -> list[Value]:
    """A strobe as it is, and after each of `stages`. Unlike data, it is cleared by reset."""
    chain = [strobe]
    for stage in stages:
        chain.append(Signal(name=f"{name}_after_{stage}"))
        m.d.sync += chain[-1].eq(chain[-2])
    return chain


def registered(array: Array, stages: StageNames) -> StageNames:
    """Those of `stages` that take a clock in this kind of array."""
    return stages if array.registered else ()


class Stages:
    """Builds stages in `m` as the kind of array has them, so that one description serves all."""

    def __init__(self, m: Module, array: Array) -> None:
        self._m, self._array = m, array

    def end(self, name: str, value: Value, *stages: str, role: Role | None = None) -> Value:
        """`value` after these stages: through registers, or in a parallel core just a wire."""
        if not self._array.registered:
            return wire(self._m, name, value)
        for stage in stages:
            value = delayed(self._m, f"{name}_after_{stage}", value, role=role)
        return value

    def carry(self, name: str, value: Value, *stages: str, role: Role | None = None) -> Value:
        """A sample's `value`, kept beside it. It stands still unless samples overlap."""
        return self.end(name, value, *stages, role=role) if self._array.overlapped else value

    def valid(self, name: str, strobe: Value, *stages: str) -> Value:
        return valid_pipeline(self._m, name, strobe, registered(self._array, stages))[-1]

    def hold(self, name: str, state: Value, before: Value) -> Value:
        """State that a sample is about to change, for stages that take it to stand still.

        `before` is a strobe that comes earlier in that sample."""
        return delayed(self._m, name, state, enable=before) if self._array.time_shared else state

    def settle(self, name: str, value: Value) -> Value:
        """A register that costs no time, where the value comes early and holds for a pass."""
        return (delayed if self._array.time_shared else wire)(self._m, name, value)
