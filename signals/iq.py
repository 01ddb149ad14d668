"""Complex values, and the pairs of I and Q that files and cores hold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[Any]
"""Real or complex."""


def split(values: ArrayLike) -> Values:
    """Complex (n,) as (n, 2), and (n, k) as (n, 2k). Real values stay as they are."""
    array = np.asarray(values)
    if not np.iscomplexobj(array):
        return array
    columns = array[:, None] if array.ndim == 1 else array
    return np.ascontiguousarray(columns, np.complex128).view(np.float64)


def joined_columns(x: Values, parts: int) -> Values:
    """(n, 2k) as complex (n, k), if a sample has two `parts`."""
    return x if parts == 1 else np.ascontiguousarray(x, np.float64).view(np.complex128)


def joined(d: Values) -> Values:
    """One signal: (n, 2) as complex (n,), and (n,) as it is."""
    return d if d.ndim == 1 else joined_columns(d, 2)[:, 0]


def by_part(change: Callable[[Values], Values], values: Values) -> Values:
    """A real operation, on I and on Q."""
    if np.iscomplexobj(values):
        return change(values.real) + 1j * change(values.imag)
    return change(values)


def squares(values: Values) -> NDArray[np.float64]:
    """|v|², in floating point."""
    real = np.square(values.real, dtype=np.float64)
    return real + np.square(values.imag, dtype=np.float64) if np.iscomplexobj(values) else real


def peak(values: Values) -> float:
    """The largest magnitude on either axis, which is what clips."""
    return float(np.abs(split(values)).max())


def clipped(values: Values) -> Values:
    """To full scale on each axis, as a converter would."""
    return by_part(lambda part: part.clip(-1, 1), values)


def with_peak(values: Values, size: float) -> Values:
    """Scaled so that their `peak` is `size`, unless they are all zero."""
    return values * (size / (peak(values) or 1))
