"""What `ssslms reproduce` found."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Verdict = Literal["confirmed", "partly confirmed", "not confirmed"]


@dataclass(frozen=True, eq=False)
class Line:
    """A measured curve. `predicted` is the level at which theory expects it to settle."""

    label: str
    samples: NDArray[np.integer]
    values: NDArray[np.float64]
    predicted: float | None = None


@dataclass(frozen=True)
class Panel:
    title: str
    lines: tuple[Line, ...]
    marker: tuple[str, int] | None = None
    """Something that happens at one sample."""
    log_time: bool = False


@dataclass(frozen=True)
class Claim:
    paper: str
    ours: str
    verdict: Verdict


@dataclass(frozen=True)
class Figure:
    number: int
    title: str
    method: str
    quantity: str
    panels: tuple[Panel, ...]
    claims: tuple[Claim, ...]
    measured: dict[str, Any]
    """The figures behind the claims, for scripts."""
    table: tuple[tuple[str, ...], ...] = ()
    """A header and rows."""


@dataclass(frozen=True)
class ReproduceResult:
    figures: tuple[Figure, ...]
    page: Path

    def to_json(self) -> dict[str, Any]:
        figures = {
            str(figure.number): {
                "title": figure.title,
                "claims": [asdict(claim) for claim in figure.claims],
                **figure.measured,
            }
            for figure in self.figures
        }
        return {"page": str(self.page), "figures": figures}


def verdict(*parts: bool) -> Verdict:
    """The verdict on a claim, from whether each of its parts held."""
    return "confirmed" if all(parts) else "partly confirmed" if any(parts) else "not confirmed"
