"""Amaranth statements: combinational ones as one value a signal, clocked ones as if and else."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from amaranth import Cat, Const, Signal, Value
from amaranth.hdl._ast import Assign, Concat, SignalDict, Slice, SwitchValue

from .expressions import Expressions


def assignments(statement: Any) -> Iterator[tuple[Signal, int, int, Value]]:
    """An `Assign` as (signal, start, stop, value), one for each signal that it drives."""
    offset = 0
    for target in statement.lhs.parts if isinstance(statement.lhs, Concat) else [statement.lhs]:
        value = statement.rhs.shift_right(offset) if offset else statement.rhs
        offset += len(target)
        signal, start = (target.value, target.start) if isinstance(target, Slice) else (target, 0)
        if not isinstance(signal, Signal):
            raise NotImplementedError(f"no Verilog for an assignment to {target!r}")
        if len(target):
            yield signal, start, start + len(target), value


def drivers(statements: Iterable[Any], outer: Callable[[Signal], Value] | None = None) -> Any:
    """The value that combinational statements give each signal, in the order of the source.

    Continuous assignments, unlike `always @*`, have a value at time 0 in every simulator.
    """
    values = SignalDict()

    def current(signal: Signal) -> Value:
        if signal in values:
            return values[signal]
        return outer(signal) if outer else Const(signal.init, signal.shape())

    for statement in statements:
        if isinstance(statement, Assign):
            for signal, start, stop, value in assignments(statement):
                if stop - start < len(signal):
                    before = _fit(current(signal), len(signal))
                    value = Cat(before[:start], _fit(value, stop - start), before[stop:])
                values[signal] = value
            continue
        branches = [(patterns, drivers(body, current)) for patterns, body, _ in statement.cases]
        if not branches or branches[-1][0] is not None:
            branches.append((None, SignalDict()))
        for signal in SignalDict((s, None) for _, branch in branches for s in branch):
            arms = [(p, b[signal] if signal in b else current(signal)) for p, b in branches]
            values[signal] = SwitchValue(statement.test, arms)
    return values


def clocked(statements: Iterable[Any], expressions: Expressions) -> Iterator[str]:
    """The lines inside an `always` block."""
    for statement in statements:
        if isinstance(statement, Assign):
            for signal, start, stop, value in assignments(statement):
                target = expressions.text(signal[start:stop], stop - start).code
                yield f"{target} <= {expressions.assigned(value, stop - start)};"
            continue
        cases = list(statement.cases)
        while cases and not cases[-1][1]:
            cases.pop()
        for index, (patterns, body, _) in enumerate(cases):
            head = "end else " if index else ""
            if patterns is not None:
                head += f"if ({expressions.condition(statement.test, patterns).code}) "
            yield head + "begin"
            yield from (f"  {line}" for line in clocked(body, expressions))
            if patterns is None:
                break
        if cases:
            yield "end"


def _fit(value: Value, width: int) -> Value:
    fill = value[-1] if value.shape().signed else Const(0, 1)
    return Cat(value, fill.replicate(max(width - len(value), 0)))[:width]
