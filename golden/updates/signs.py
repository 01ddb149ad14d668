"""The regressors of LMS on signs."""

import numpy as np

from ...design.formats import Formats
from ...design.structure import SignData, SignError, Structure
from ..arithmetic import Codes, round_half_even


def sign_data(rule: SignData, formats: Formats, weights: Codes, x: Codes, product: Codes) -> Codes:
    return np.sign(x)


def sign_error(
    rule: SignError, formats: Formats, weights: Codes, x: Codes, product: Codes
) -> Codes:
    """Here x is from the line that `stepped` feeds."""
    return x


def stepped(structure: Structure, x: Codes, mu: int) -> Codes:
    """μ·x, in a weight's codes."""
    limit, shift = structure.formats.regressor_lms.max, structure.step.shift
    codes = [
        min(max(round_half_even(code * mu, shift), -limit), limit) for code in x.ravel().tolist()
    ]
    return np.reshape(codes, x.shape)
