"""The update rules. Each gives a tap's regressor from its weight, its x and their exact product."""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Blend, Lms, SignData, SignError, SignSign, Ssslms, Structure
from .arithmetic import Shift, clip, cut, flip, scaled, shift
from .compiler import inlined

LMS, SSSLMS, BLEND, SIGN_DATA, SIGN_ERROR, SIGN_SIGN = range(6)
KINDS: dict[type, int] = {Lms: LMS, Ssslms: SSSLMS, Blend: BLEND}
KINDS |= {SignData: SIGN_DATA, SignError: SIGN_ERROR, SignSign: SIGN_SIGN}


class Rule(NamedTuple):
    kind: int
    top: int
    x_shift: Shift
    product_shift: Shift
    epsilon_shift: Shift


def lower(structure: Structure, word: type[np.integer]) -> Rule:
    formats, rule = structure.formats, structure.update
    fraction, epsilon_shift = formats.regressor_ssslms.fraction, 0
    if isinstance(rule, Blend):
        fraction, epsilon_shift = fraction + 2, rule.epsilon_shift
    return Rule(
        kind=KINDS[type(rule)],
        top=formats.regressor_ssslms.max,
        x_shift=shift(formats.sample.fraction - formats.regressor_lms.fraction, word),
        product_shift=shift(formats.product.fraction - fraction, word),
        epsilon_shift=shift(formats.sample.fraction + epsilon_shift - fraction, word),
    )


@inlined
def lms(rule: Rule, w: Any, x: Any, product: Any) -> Any:
    return scaled(x, rule.x_shift)


@inlined
def ssslms(rule: Rule, w: Any, x: Any, product: Any) -> Any:
    # Only the lowest weight times the lowest sample leaves the range, and downwards.
    return max(flip(cut(product, rule.product_shift.down), w), type(w)(~rule.top))


@inlined
def blend(rule: Rule, w: Any, x: Any, product: Any) -> Any:
    fine = flip(scaled(product, rule.product_shift), w) + scaled(x, rule.epsilon_shift)
    return clip(cut(type(w)(fine + 2), 2), rule.top)
