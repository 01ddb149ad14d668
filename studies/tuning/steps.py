"""The keys that shape adaptation, as a box of numbers that a swarm can search."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...design import Design
from ...jobs.step_rules import short_step, step_behaviour

STEP_KEYS = ("mu_lms", "mu_ssslms")
SEARCHED_KEYS = (*STEP_KEYS, "warmup", "lms_period", "gear_shifts", "epsilon", "regularisation")

_PERIODS = (1, 2, 3, 4, 6, 8, 16, 32)


@dataclass(frozen=True)
class _Axis:
    key: str
    low: float
    high: float
    start: float
    value: Callable[[float], Any]
    whole: bool = False


class StepSpace:
    """The designs around `anchor`, which takes about `duration` updates to converge.

    No LMS step is above `largest_mu_lms`. `pauses` says whether the input may have any.
    """

    def __init__(
        self,
        anchor: Design,
        duration: float,
        keep: Collection[str],
        *,
        largest_mu_lms: float,
        pauses: bool,
    ) -> None:
        self.anchor = anchor
        axes = [*_step_axes(anchor, largest_mu_lms), *_schedule_axes(anchor, duration)]
        if epsilon := anchor.structure.update.epsilon:
            shift = round(-math.log2(epsilon))
            low, high = max(shift - 4, 0), min(shift + 3, 16)
            axes.append(_Axis("epsilon", low, high, shift, lambda n: 2.0**-n, whole=True))
        # It only matters in pauses, and a signal without any would drive it down for nothing.
        if pauses and (delta := step_behaviour(anchor).regularisation):
            top = min(6, math.log2(anchor.total_taps / delta) - 0.1)
            axes.append(_Axis("regularisation", -2, top, 0, lambda n: float(f"{delta * 2**n:.2g}")))
        self._axes = [axis for axis in axes if axis.key not in keep]

    def __len__(self) -> int:
        return len(self._axes)

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return [(axis.low, axis.high) for axis in self._axes]

    @property
    def integrality(self) -> list[bool]:
        return [axis.whole for axis in self._axes]

    @property
    def start(self) -> list[float]:
        """The anchor's own place, or the nearest to it."""
        return [min(max(axis.start, axis.low), axis.high) for axis in self._axes]

    def design(self, point: Sequence[float]) -> Design:
        keys = {axis.key: axis.value(float(x)) for axis, x in zip(self._axes, point, strict=True)}
        return self.anchor.replace(**keys)


def _octaves_from(step: float) -> Callable[[float], float]:
    return lambda octaves: short_step(step * 2**octaves)


def _step_axes(anchor: Design, largest_mu_lms: float) -> list[_Axis]:
    largest = step_behaviour(anchor).largest_step
    # In octaves. The best SSSLMS step goes with 1 / Σ|w|, which the derived one does not know.
    reaches = {"mu_lms": (2.5, 2.5, min(largest, largest_mu_lms)), "mu_ssslms": (3, 6, largest)}
    axes = []
    for key in anchor.structure.update.step_names:
        step, (below, above, limit) = getattr(anchor.steps, key), reaches[key]
        high = min(above, math.log2(limit / step))
        axes.append(_Axis(key, min(high, 0) - below, high, 0, _octaves_from(step)))
    return axes


def _schedule_axes(anchor: Design, duration: float) -> list[_Axis]:
    update, gear_shifts = anchor.structure.update, anchor.structure.schedule.gear_shifts
    axes = []
    if update.proportionate:
        own = anchor.steps.lms_period
        # Without LMS steps an SSSLMS weight can never change sign: that is for the user to ask.
        periods = _PERIODS if update.vanishes_at_zero and own else (*_PERIODS, 0)
        place = int(np.argmin([abs((period or 2**32) - (own or 2**32)) for period in periods]))
        axes += [
            _Axis("lms_period", 0, len(periods) - 1, place, lambda n: periods[int(n)], whole=True),
            # Below zero it is none, so that the simplest schedule is more than a point.
            _Axis(
                "warmup",
                -0.3,
                1,
                math.sqrt(anchor.warmup / duration),
                lambda root: round(max(root, 0) ** 2 * duration),
            ),
        ]
    if gears := len(gear_shifts):

        def shifts(octaves: float) -> tuple[int, ...]:
            # A halved step needs longer to settle, so the gaps grow.
            first = duration * 2**octaves
            return tuple(math.ceil(first * (1 + (1.5**n - 1) / 2)) + n for n in range(gears))

        axes.append(_Axis("gear_shifts", -4, 1, math.log2(gear_shifts[0] / duration), shifts))
    return axes
