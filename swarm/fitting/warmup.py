"""Decides whether a recording starts at rest, and if not, how much of it to leave unscored.

Scoring from the first sample is right for an impulse or step response, where those samples say
most. It is wrong for a cut from a running system, whose first outputs answer unrecorded inputs.
"""

import math
from collections.abc import Callable

import numpy as np

from ..engine.simd import Floats
from ..structures import Structure
from .race import Fit

_ROUNDING = 1e-24  # a squared error that is only the arithmetic's
_NEGLIGIBLE = 1e-3  # a share of the squared error: 0.004 dB
_ATTEMPTS = 3


def fit_with_warmup(
    fit: Callable[[int, Fit | None], Fit], structure: Structure, x: Floats, d: Floats
) -> tuple[Fit, int]:
    """Call `fit(warmup, earlier)` from rest, then with more warm-up while that clearly helps."""
    best, warmup = fit(0, None), 0
    evaluations = best.evaluations
    errors = (d - structure.output(best.parameters, x)) ** 2
    for _ in range(_ATTEMPTS):
        head = _transient_length(errors[warmup:], structure)
        # A refit can gain no more than the errors that it leaves out.
        if errors[warmup : warmup + head].sum() <= _NEGLIGIBLE * errors[warmup:].sum():
            break
        longer = max(warmup + head, _settling(structure, best.parameters, errors[warmup:], head))
        longer = min(longer, (len(x) - structure.size) // 2)
        if longer <= warmup:
            break
        rival = fit(longer, best)
        evaluations += rival.evaluations
        rival_errors = (d - structure.output(rival.parameters, x)) ** 2
        # A refit gains about one sample's error for each parameter by chance alone.
        noise = rival_errors[longer:].mean() + _ROUNDING
        if (errors - rival_errors)[longer:].sum() < 2 * structure.size * noise:
            break
        best, warmup, errors = rival, longer, rival_errors
    return Fit(best.parameters, evaluations), warmup


def _transient_length(errors: Floats, structure: Structure) -> int:
    """The length of an opening whose errors stand out from the rest, or 0."""
    totals, length, worst, found = np.cumsum(errors), 4, 1.0, 0
    while length <= len(errors) // 2:
        rest = max(totals[-1] - totals[length - 1], 0.0) / (len(errors) - length) + _ROUNDING
        excess = totals[length - 1] / length / rest / (2 + 16 / length)
        if excess > worst:
            worst, found = excess, length
        length *= 2
    return found if structure.denominators else min(found, structure.memory)


def _settling(structure: Structure, parameters: Floats, errors: Floats, head: int) -> int:
    """Samples until the slowest pole has taken the transient well below the other errors."""
    radius = structure.pole_radius(parameters)
    if radius == 0:
        return structure.memory
    fall = 1e-4 * (np.median(errors[head:]) + _ROUNDING) / errors[:head].max()
    return structure.memory + math.ceil(math.log(min(fall, 1.0)) / (2 * math.log(radius)))
