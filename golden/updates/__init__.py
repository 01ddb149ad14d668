"""The update rules. Each gives the regressors from the weights, x and their exact products."""

from collections.abc import Callable
from typing import Any

from ...design.formats import Formats
from ...design.structure import Blend, Lms, SignData, SignError, SignSign, Ssslms, UpdateRule
from ..arithmetic import Codes
from .blend import blend
from .lms import lms
from .signs import sign_data, sign_error
from .ssslms import ssslms

RULES: dict[type[UpdateRule], Callable[[Any, Formats, Codes, Codes, Codes], Codes]] = {
    Lms: lms,
    Ssslms: ssslms,
    Blend: blend,
    SignData: sign_data,
    SignSign: sign_data,
    SignError: sign_error,
}
