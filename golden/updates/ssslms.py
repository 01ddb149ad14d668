"""The regressor |w|·x, made from the filter's own product."""

import numpy as np

from ...design.formats import Formats
from ...design.structure import Ssslms
from ..arithmetic import Codes, cut


def ssslms(rule: Ssslms, formats: Formats, weights: Codes, x: Codes, product: Codes) -> Codes:
    target = formats.regressor_ssslms
    regressor = flip(cut(product, formats.product.fraction - target.fraction), weights)
    return np.clip(regressor, target.min, target.max)


def flip(product: Codes, weights: Codes) -> Codes:
    """From w·x to |w|·x, by the ones' complement."""
    return np.where(weights < 0, -product - 1, product)
