"""The functions of `tap` for complex taps. Arrays hold I and Q in turn.

A weight's two parts are two real weights, each with a regressor for each part of x.
"""

import numpy as np
from numpy.typing import NDArray

from ..design.structure import Structure
from . import tap
from .arithmetic import Codes


def products(structure: Structure, weights: Codes, x: Codes) -> Codes:
    (ii, iq), (qi, qq) = (
        [tap.products(structure, w, part) for part in _parts(x)] for w in _parts(weights)
    )
    return _in_turn(ii - qq, iq + qi)


def regressors(structure: Structure, weights: Codes, x: Codes, lms_step: bool) -> Codes:
    """By the weight's part, and then by that of x."""
    return np.array(
        [
            [tap.regressors(structure, w, part, lms_step) for part in _parts(x)]
            for w in _parts(weights)
        ]
    )


def updated(
    structure: Structure, weights: Codes, regressor: Codes, mu_e: Codes, leak_turn: int
) -> tuple[Codes, NDArray[np.bool_]]:
    """μ·e multiplies the conjugate."""
    ((ii, iq), (qi, qq)), (i, q) = regressor, mu_e
    return tap.added(structure, weights, _in_turn(ii * i + iq * q, qi * q - qq * i), leak_turn)


def _parts(codes: Codes) -> tuple[Codes, Codes]:
    return codes[::2], codes[1::2]


def _in_turn(i: Codes, q: Codes) -> Codes:
    return np.column_stack([i, q]).ravel()
