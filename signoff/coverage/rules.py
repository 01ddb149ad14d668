"""The points that each kind of error and of step adds."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...design.structure import Normalised, Sliced, TwoPath
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from .scope import Rows, Scope


def _sliced(s: Scope, error: Sliced) -> Rows:
    yield "training", f"{s.schedule}.accept && {s.core}.train"
    yield "following decisions", f"{s.adapting} && !{s.core}.train"
    for code in error.levels:
        yield f"decision {code}", f"taking && $signed(decision) == {code}"


def _normalised(s: Scope, step: Normalised) -> Rows:
    delta, energy = step.regularisation, f"{s.step}.energy"
    quiet = f"{s.queue}.push && {energy} < {delta >> 8} && {s.step}.error_e != 0"
    reason = "the regularisation is too small to leave any" * (delta < 256)
    yield "too little energy to adapt", quiet, reason
    yield "energy above the regularisation", f"{s.queue}.push && {energy} > {delta}"


def _two_path(s: Scope, step: TwoPath) -> Rows:
    def copying(port: str, tap: Place) -> str:
        return f"{s.updating(tap)} && {tap}.{port}"

    detector = s.step[Role.DOUBLE_TALK_DETECTOR]
    yield "foreground weights make the output", "taking && protecting"
    yield "background weights make the output", "taking && !protecting"
    yield "weights saved", s.in_a_tap(partial(copying, "save"))
    yield "weights restored", s.in_a_tap(partial(copying, "restore"))
    yield "half step once settled", f"{s.array}.samples_start && {detector}.settled"
    if s.build.weight_access:
        yield "read of a foreground weight", f"{s.array}.event_read && {detector}.protecting"
    yield "restart while protecting", f"{s.array}.event_restart && {detector}.protecting"


_POINTS: dict[type, Callable[[Scope, Any], Rows]] = {
    Sliced: _sliced,
    Normalised: _normalised,
    TwoPath: _two_path,
}


def rules(s: Scope) -> Rows:
    for rule in (s.structure.error, s.structure.step):
        for kind, rows in _POINTS.items():
            if isinstance(rule, kind):
                yield from rows(s, rule)
