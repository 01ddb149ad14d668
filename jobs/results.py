"""What a job finds in a run. A figure is None where it has no finite value."""

import json
import shlex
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
    evm_db: float | None
    """The same error, against the constellation's mean power."""
    locked_at: int | None
    """The symbol from which lock held to the end."""
    ambiguity: dict[str, int | bool] | None = None
    """How a blind core's y stands to d: `delay`, `quarter_turns` and `conjugated`."""


@dataclass(frozen=True)
class Advice:
    topic: str
    message: str
    settings: dict[str, Any]
    """The design keys that would help, on top of the earlier advice."""

    @property
    def line(self) -> str:
        return self.message + (f". Try {as_options(self.settings)}" if self.settings else "")


@dataclass(frozen=True)
class Advised:
    """The scores of the design with all advice taken, on the first `samples`."""

    settings: dict[str, Any]
    samples: int
    erle_db: float | None
    frozen_erle_db: float | None
    mse_db: float | None
    removed_db: float | None
    """As in `Performance`, where d holds a wanted signal."""


@dataclass(frozen=True)
class Performance:
    """A design on the part of a capture that nothing was fitted on."""

    frozen_erle_db: float | None
    best_fixed_erle_db: float | None
    explained_share: float | None
    """The share of d's power that the best fixed filter explains; None if the core beats that."""
    removed_db: float | None
    """How much of that the core removes."""
    drift_ppm: float | None
    """By how much d's clock is fast, if that matters. The fixed filter is then spared it."""
    has_wanted_signal: bool
    """Whether much of d is not from x, so that ERLE says little."""
    diverged: bool
    evm_db: float | None = None
    best_evm_db: float | None = None
    locked: bool | None = None
    """These three are a receiver's alone. The best is that of a fixed one with the same taps."""

    @property
    def in_words(self) -> str:
        if self.removed_db is None:
            return f"the best fixed filter removes {decibels(self.best_fixed_erle_db)}"
        explained = f"x explains {self.explained_share:.0%} of d"
        return f"{explained}, and the core removes {decibels(self.removed_db)} of that"


@dataclass(frozen=True, eq=False)
class Panel:
    """A job's own curves, for the plot."""

    title: str
    x_label: str
    y_label: str
    x: Reals
    curves: dict[str, Reals]
    """The first is the one that the others are measured against."""


@dataclass(frozen=True, eq=False)
class Eye:
    """The levels of x and y against time, for the plot."""

    samples: NDArray[np.integer]
    x: NDArray[Any]
    y: NDArray[Any]
    """Both are complex in a complex core."""
    levels: tuple[float, ...]
    locked: bool
    moments: dict[str, int]
    """The samples to mark on the time axis, by name."""


@dataclass(frozen=True)
class Wording:
    """A run in its job's own terms."""

    scores: tuple[tuple[str, str], ...]
    """Labels and figures."""
    delay: str | None
    figure: str
    """Which of `erle_db` and `mse_db` ranks filters: "ERLE" or "MSE"."""


def as_options(settings: dict[str, Any]) -> str:
    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

    return " ".join(f"--set {shlex.quote(f'{key}={text(v)}')}" for key, v in settings.items())


def decibels(value: float | None) -> str:
    return "not finite" if value is None else f"{value:z.1f} dB"
