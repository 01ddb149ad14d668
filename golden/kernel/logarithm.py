"""Logarithms that count 32 to the octave."""

import numpy as np

from .compiler import inlined

_LOGS = np.rint(32 * np.log2(np.arange(32, 64) / 32)).astype(np.int64)
POWERS = np.rint(np.exp2(6 + np.arange(32) / 32)).astype(np.int64)


@inlined
def log2(value: int) -> int:
    """From the exponent of the value as a double, and the first five of its 52 fraction bits."""
    bits = np.uint64(value or 1)
    # A zero eight places below the leading one stops rounding from carrying into those five.
    double = np.float64(bits & ~(bits >> np.uint64(8))).view(np.int64)
    return 32 * ((double >> 52) - 1023) + _LOGS[(double >> 47) & 31]
