"""Figures of merit, in dB."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .iq import squares


def ratio_db(power: float, reference: float) -> float:
    """10·log₁₀(power / reference): ±inf where one of them is zero, NaN where both are."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(10 * np.log10(np.float64(power) / reference))


def energy(values: ArrayLike) -> float:
    return float(np.sum(squares(np.asarray(values))))


def erle_db(d: ArrayLike, e: ArrayLike) -> float:
    """Echo return loss enhancement: the power of d over that of e, each about its mean."""
    return ratio_db(*(float(np.var(np.asarray(v) * np.float64(1))) for v in (d, e)))


def misalignment_db(weights: ArrayLike, response: ArrayLike) -> float:
    """‖response − weights‖² / ‖response‖², neither as codes."""
    return ratio_db(energy(np.subtract(response, weights)), energy(response))


def finite(value: float) -> float | None:
    """For JSON, which has no NaN or infinity."""
    return value if math.isfinite(value) else None
