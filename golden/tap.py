"""What each tap computes, for all taps at once. Arguments and results are arrays of codes."""

import numpy as np
from numpy.typing import NDArray

from ..design.structure import Lms, Structure
from . import updates
from .arithmetic import Codes, cut, round_half_even


def products(structure: Structure, weights: Codes, x: Codes) -> Codes:
    """w·x, exact, from the weights without their guard bits."""
    return cut(weights, structure.formats.guard_bits) * x


def terms(structure: Structure, product: Codes) -> Codes:
    """The products as they are summed."""
    return cut(product, structure.formats.product.fraction - structure.formats.term.fraction)


def regressors(structure: Structure, weights: Codes, x: Codes, lms_step: bool) -> Codes:
    """What the shared μ·e multiplies: x in an LMS step, and otherwise what the update rule says."""
    rule = Lms() if lms_step and structure.update.proportionate else structure.update
    product = products(structure, weights, x)
    return updates.RULES[type(rule)](rule, structure.formats, weights, x, product)


def updated(
    structure: Structure, weights: Codes, regressor: Codes, mu_e: int | Codes, leak_turn: int
) -> tuple[Codes, NDArray[np.bool_]]:
    """The weights after an update, and which of them refused it so as not to leave their range."""
    return added(structure, weights, regressor * mu_e, leak_turn)


def added(
    structure: Structure, weights: Codes, exact: Codes, leak_turn: int
) -> tuple[Codes, NDArray[np.bool_]]:
    formats, leak = structure.formats, structure.schedule.leak
    wanted = weights + round_half_even(exact, formats.update_shift)
    if leak and leak_turn:
        coefficients = cut(weights, formats.guard_bits)
        wanted -= cut(weights, leak.shift) + cut(4 * coefficients, leak_turn) % 2
    refused = (wanted < formats.weight.min) | (wanted > formats.weight.max)
    return np.where(refused, weights, wanted), refused
