"""Seeded test signals, as reals in [−1, 1), and their codes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..design import Format

Reals = NDArray[np.float64]

PAM5 = (-0.5, -0.25, 0.0, 0.25, 0.5)
PAM4 = (-0.375, -0.125, 0.125, 0.375)


def pam(
    rng: np.random.Generator, shape: int | tuple[int, ...], levels: Sequence[float] = PAM5
) -> Reals:
    return rng.choice(np.asarray(levels, np.float64), shape)


def noise_below(rng: np.random.Generator, signal: Reals, snr_db: float) -> Reals:
    """White Gaussian noise, `snr_db` below the mean power of `signal`."""
    return rng.normal(0, np.sqrt(np.mean(signal**2)) * 10 ** (-snr_db / 20), signal.shape)


def to_codes(values: ArrayLike, fixed: Format) -> NDArray[np.int64]:
    """The nearest codes, clipped as a converter would. For our own stimuli, not users' files."""
    return np.clip(np.rint(np.asarray(values) / fixed.lsb), fixed.min, fixed.max).astype(np.int64)
