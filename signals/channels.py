"""Seeded impulse responses, and signals passed through them."""

import numpy as np

from .iq import Values
from .stimuli import Reals, noise_below


def sparse(rng: np.random.Generator, taps: int, large: int = 4, norm: float = 0.5) -> Reals:
    """`large` taps of either sign and like size at random places; the rest are zero."""
    response = np.zeros(taps)
    places = rng.choice(taps, min(large, taps), replace=False)
    response[places] = rng.uniform(0.4, 1, len(places)) * rng.choice([-1, 1], len(places))
    return response * norm / np.linalg.norm(response)


def dispersive(rng: np.random.Generator, taps: int, norm: float = 0.5) -> Reals:
    """Gaussian taps, all of like size."""
    response = rng.normal(size=taps)
    return response * norm / np.linalg.norm(response)


def turned(rng: np.random.Generator, response: Reals) -> Values:
    """Each tap at a phase of its own."""
    return response * np.exp(2j * np.pi * rng.random(response.shape))


def through(x: Values, response: Values) -> Values:
    """`x` filtered from rest. With x of shape (n, inputs), `response` runs input by input."""
    columns = x.reshape(len(x), -1).T
    paths = response.reshape(len(columns), -1)
    return np.sum([np.convolve(c, h)[: len(x)] for c, h in zip(columns, paths, strict=True)], 0)


def received(rng: np.random.Generator, x: Values, response: Values, snr_db: float) -> Values:
    """`through` the channel, with white noise `snr_db` below its output."""
    clean = through(x, response)
    return clean + noise_below(rng, clean, snr_db)
