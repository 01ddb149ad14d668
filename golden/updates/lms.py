"""The regressor x."""

from ...design.formats import Formats
from ...design.structure import Lms
from ..arithmetic import Codes, cut


def lms(rule: Lms, formats: Formats, weights: Codes, x: Codes, product: Codes) -> Codes:
    return cut(x, formats.sample.fraction - formats.regressor_lms.fraction)
