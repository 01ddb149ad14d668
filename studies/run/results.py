"""What `ssslms run` found. A figure is None where it has no finite value."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...design import Design
from ...jobs.results import (
    Advice,
    Advised,
    Delay,
    Eye,
    Level,
    Link,
    Panel,
    Performance,
    Reals,
    Wording,
    as_options,
)

_BESIDE_A_FIXED_FILTER = ("best_fixed_erle_db", "explained_share", "removed_db", "drift_ppm")


@dataclass(frozen=True)
class Comparison:
    """A floating-point filter on the same signals, or the core itself."""

    name: str
    step: float
    early_erle_db: float | None
    """Over the first quarter."""
    erle_db: float | None
    mse_db: float | None


@dataclass(frozen=True, eq=False)
class Traces:
    """What the plot shows, at a size that does not grow with the run."""

    centres: Reals
    """The middle sample of each bin."""
    reference: Reals
    """The mean power of d in each bin."""
    errors: dict[str, Reals]
    """The same for the core's error, and then for each comparison's."""
    protecting: Reals | None
    eye: Eye | None
    panel: Panel | None


@dataclass(frozen=True, eq=False)
class RunResult:
    design: Design
    samples: int
    rate: int | None
    full_scale: float | None
    erle_db: float | None
    """Over the last quarter."""
    frozen_erle_db: float | None
    """The same, with each stretch filtered by the weights as they were at its start."""
    performance: Performance | None
    """Beside the best fixed filter; None for silence."""
    saturations: dict[str, int]
    diverged: bool
    protected_share: float | None
    level: Level
    delay: Delay | None
    link: Link | None
    comparisons: tuple[Comparison, ...]
    advice: tuple[Advice, ...]
    advised: Advised | None
    weights: NDArray[Any]
    """The final weights, of shape (inputs, taps). They are complex if the core is."""
    feedback_weights: NDArray[Any]
    carrier_offset: float | None
    """Of a complex link, in cycles a symbol."""
    traces: Traces
    wording: Wording
    files: dict[str, Path]

    @property
    def complaint(self) -> str | None:
        """If the core diverged or lost lock: that, and what would help."""
        faults = [a for a in self.advice if a.topic in ("divergence", "lock", "symbols")]
        if not faults:
            return None
        others = [advice.message for advice in self.advice if advice not in faults]
        cure = f"; try {as_options(self.advised.settings)}" if self.advised else ""
        cause = f" ({'; '.join(others)})" if others else ""
        return f"on these signals {faults[0].message}{cause}{cure}. See {self.files['plot']}"

    def to_json(self) -> dict[str, Any]:
        return {
            "samples": self.samples,
            "rate": self.rate,
            "full_scale": self.full_scale,
            "job": self.design.job_name,
            "erle_db": self.erle_db,
            "frozen_erle_db": self.frozen_erle_db,
            **{key: getattr(self.performance, key, None) for key in _BESIDE_A_FIXED_FILTER},
            **(asdict(self.link) if self.link else {}),
            **({"carrier_offset": self.carrier_offset} if self.link else {}),
            "saturations": sum(self.saturations.values()),
            "saturations_by_kind": self.saturations,
            "diverged": self.diverged,
            "protected_share": self.protected_share,
            "level": asdict(self.level),
            "delay": asdict(self.delay) if self.delay else None,
            "comparisons": [asdict(comparison) for comparison in self.comparisons],
            "advice": [asdict(advice) for advice in self.advice],
            "advised": asdict(self.advised) if self.advised else None,
            "files": {name: str(path) for name, path in self.files.items()},
        }
