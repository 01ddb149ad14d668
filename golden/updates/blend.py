"""The regressor |w|·x + ε·x, summed with two more bits and then rounded."""

import numpy as np

from ...design.formats import Formats
from ...design.structure import Blend
from ..arithmetic import Codes, cut, round_half_up
from .ssslms import flip


def blend(rule: Blend, formats: Formats, weights: Codes, x: Codes, product: Codes) -> Codes:
    target = formats.regressor_ssslms
    fraction = target.fraction + 2
    proportionate = flip(cut(product, formats.product.fraction - fraction), weights)
    epsilon_x = cut(x, formats.sample.fraction + rule.epsilon_shift - fraction)
    return np.clip(round_half_up(proportionate + epsilon_x, 2), target.min, target.max)
