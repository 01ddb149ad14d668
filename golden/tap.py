"""What each tap computes, for all taps at once. Arguments and results are arrays of codes."""

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from .arithmetic import cut, round_half_even, round_half_up

Codes = NDArray[np.int64]


def products(design: Design, weights: Codes, x: Codes) -> Codes:
    """w·x, exact, from the weights without their guard bits."""
    return cut(weights, design.guard_bits) * x


def terms(design: Design, product: Codes) -> Codes:
    """The products as they are summed."""
    return cut(product, design.formats.product.fraction - design.formats.term.fraction)


def regressors(design: Design, weights: Codes, x: Codes, lms_step: bool) -> Codes:
    """What the shared gain multiplies: x, |w|·x or |w|·x + ε·x."""
    formats = design.formats
    if lms_step:
        return cut(x, formats.sample.fraction - formats.regressor_lms.fraction)

    target = formats.regressor_ssslms
    fraction = target.fraction + (2 if design.update == "blend" else 0)
    product = cut(products(design, weights, x), formats.product.fraction - fraction)
    regressor = np.where(weights < 0, -product - 1, product)
    if design.update == "blend":
        epsilon_x = cut(x, formats.sample.fraction + design.epsilon_shift - fraction)
        regressor = round_half_up(regressor + epsilon_x, 2)
    return np.clip(regressor, target.min, target.max)


def updated(
    design: Design, weights: Codes, regressor: Codes, gain: int, leak: bool
) -> tuple[Codes, NDArray[np.bool_]]:
    """The weights after an update, and which of them refused it so as not to leave their range."""
    formats = design.formats
    wanted = weights + round_half_even(regressor * gain, formats.update_shift)
    if leak:
        wanted -= cut(weights, design.leak_shift)
    refused = (wanted < formats.weight.min) | (wanted > formats.weight.max)
    return np.where(refused, weights, wanted), refused
