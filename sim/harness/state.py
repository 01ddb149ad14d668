"""The sums and counts inside a core, which the harness compares with the model's.

A fault in their low bits may take millions of samples to reach a port.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...design.structure import BackedOff, Kalman, Normalised, Structure
from ...golden.arithmetic import magnitude
from ...golden.expected import Expected
from ...golden.steps.logarithm import log2
from ...hdl.export.hierarchy import Place
from ...hdl.roles import Role
from ...signals.scenario import Samples


class Kept(NamedTuple):
    key: str
    """In the model's `state`."""
    role: Role
    net: str
    number: int = 0
    """Which of the parts in that role has it."""
    saturates: bool = False
    """Whether it stops at its highest code, where the model counts on."""
    passing: bool = False
    """Whether it is known only straight after samples. It is never negative, and −1 is unknown."""
    code: Callable[[int], int] = int
    """From the model's value to the core's."""

    def wanted(self, answer: Expected) -> int:
        known = not self.passing or isinstance(answer.event, Samples)
        return self.code(answer.state[self.key]) if known else -1

    def place(self, top: Place) -> Place:
        return list(top.all(self.role))[self.number] / self.net


def kept_state(structure: Structure) -> list[Kept]:
    return [*_schedule(structure), *_offsets(structure), *_step(structure), *_receiver(structure)]


def _schedule(structure: Structure) -> Iterator[Kept]:
    if structure.schedule.gear_shifts or structure.update.proportionate:
        yield Kept("schedule.age", Role.SCHEDULE, "age", saturates=True)
    if leak := structure.schedule.leak:
        yield Kept("schedule.since_leak", Role.SCHEDULE, "leak_age")
        if leak.rounding_bits:
            yield Kept("schedule.leaks", Role.SCHEDULE, "leaks")


def _offsets(structure: Structure) -> Iterator[Kept]:
    if structure.dc_shift is not None:
        for number in range((structure.lines.inputs + 1) * structure.parts):
            yield Kept(f"offset.{number}", Role.DC_BLOCKER, "total", number)


def _step(structure: Structure) -> Iterator[Kept]:
    match structure.step:
        case Normalised():
            yield Kept("level.energy", Role.LEVEL_METER, "energy")
        case Kalman():
            yield Kept("kalman.colour", Role.LEVEL_METER, "colour")
            yield Kept("kalman.error_level", Role.STEP, "error_level")
            yield Kept("kalman.correlation", Role.CORRELATOR, "correlation")
            yield Kept("kalman.spread", Role.CORRELATOR, "spread")
            yield Kept("kalman.uncertainty", Role.UNCERTAINTY, "fine")
            yield Kept("kalman.age", Role.UNCERTAINTY, "age")
            sizes = {"weight_sum": "weights", "regressor_sum": "regressors", "peak": "peak"}
            for name, net in sizes.items():
                yield Kept(f"kalman.{name}", Role.STEP, f"sizes_{net}", passing=True)
            yield Kept("kalman.mean_weight", Role.STEP, "mean_weight", passing=True)
            yield Kept("kalman.correlation", Role.STEP, "related", passing=True, code=_log_of_size)
            yield Kept("input.d", Role.DELAY_LINE, "o", structure.lines.columns)
        case BackedOff(ages=ages, lags=lags):
            yield Kept("backoff.halvings", Role.LEVEL_METER, "halvings", code=lambda n: 2**n - 1)
            yield Kept("backoff.waited", Role.LEVEL_METER, "waited")
            each = structure.lines.inputs * structure.parts
            for signal in range(each * (1 + len(ages))):
                for lag in lags if signal < each else lags[:1]:
                    net = f"correlation_{signal}_at_lag_{lag}"
                    yield Kept(f"tone.{signal}.{lag}", Role.LEVEL_METER, net)


def _log_of_size(value: int) -> int:
    return log2(magnitude(value))


def _receiver(structure: Structure) -> Iterator[Kept]:
    if structure.idle:
        yield Kept("idle.repeats", Role.IDLE_DETECTOR, "repeats")
    if structure.blind:
        yield Kept("blind.total", Role.LOCK_DETECTOR, "total")
    if structure.carrier:
        yield Kept("carrier.frequency", Role.CARRIER_LOOP, "frequency")
        yield Kept("carrier.phase", Role.CARRIER_LOOP, "phase")
