"""Seeded test signals, as reals in [−1, 1), and their codes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..design import Format
from .iq import Values, split, squares

Reals = NDArray[np.float64]

PAM5 = (-0.5, -0.25, 0.0, 0.25, 0.5)
PAM4 = (-0.375, -0.125, 0.125, 0.375)


def pam(
    rng: np.random.Generator, shape: int | tuple[int, ...], levels: Sequence[float] = PAM5
) -> Reals:
    return rng.choice(np.asarray(levels, np.float64), shape)


def qam(
    rng: np.random.Generator, shape: int | tuple[int, ...], levels: Sequence[float] = PAM4
) -> Values:
    """Those levels on each axis."""
    return pam(rng, shape, levels) + 1j * pam(rng, shape, levels)


def noise_below(rng: np.random.Generator, signal: Values, snr_db: float) -> Values:
    """White Gaussian noise, `snr_db` below the mean power of `signal`, and complex if that is."""
    rms = np.sqrt(np.mean(squares(signal))) * 10 ** (-snr_db / 20)
    if np.iscomplexobj(signal):
        return rng.normal(0, rms / 2**0.5, (*signal.shape, 2)).view(np.complex128)[..., 0]
    return rng.normal(0, rms, signal.shape)


def to_codes(values: ArrayLike, fixed: Format) -> NDArray[np.int64]:
    """The nearest codes, clipped as a converter would. For our own stimuli, not users' files.

    A complex value takes two columns.
    """
    return np.clip(np.rint(split(values) / fixed.lsb), fixed.min, fixed.max).astype(np.int64)
