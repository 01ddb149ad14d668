"""What a job finds in a run. A figure is None where it has no finite value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating]


@dataclass(frozen=True)
class Level:
    """RMS levels of x, as fractions of full scale."""

    mean: float
    loud: float
    """That of the loud stretches."""
    input_rms: float | None
    """The design key's value that fits; None for silence."""


@dataclass(frozen=True)
class Delay:
    """In samples, by how much d lags x; for a link, by how much x lags d."""

    peak: int
    first: int
    last: int
    bulk_delay: int
    reference_delay: int
    """With `bulk_delay`, the design keys' values that fit."""


@dataclass(frozen=True)
class Link:
    """An equaliser's scores over the last quarter."""

    train: int
    mse_db: float | None
    """Of y against the symbols, or against the decisions where d has ended; 0 dB is full scale."""
    symbol_error_rate: float | None
    symbol_errors: int
    symbols_scored: int
    locked: bool


@dataclass(frozen=True)
class Advice:
    topic: str
    message: str
    settings: dict[str, Any]
    """The design keys that would help, on top of the earlier advice."""


@dataclass(frozen=True)
class Advised:
    """The scores of the design with all advice taken, on the first `samples`."""

    settings: dict[str, Any]
    samples: int
    erle_db: float | None
    mse_db: float | None


@dataclass(frozen=True, eq=False)
class Eye:
    """The levels of x and y against time, for the plot."""

    points: Reals
    """Rows of sample number, x and y."""
    levels: tuple[float, ...]
    locked: bool
    training_ends: int


@dataclass(frozen=True)
class Wording:
    """A run in its job's own terms."""

    scores: tuple[tuple[str, str], ...]
    """Labels and figures."""
    delay: str | None
    figure: str
    """Which of `erle_db` and `mse_db` ranks filters: "ERLE" or "MSE"."""


def decibels(value: float | None) -> str:
    return "not finite" if value is None else f"{value:z.1f} dB"
