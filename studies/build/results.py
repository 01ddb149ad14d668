"""What `ssslms generate` and `ssslms build` return."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...design import Design
from ...sim.results import VerifyResult
from ...synth.fpga.results import SynthResult
from ...synth.power.results import PowerResult
from ..fit.results import FitResult
from ..run.results import RunResult

_SAME_DB = 0.5


@dataclass(frozen=True)
class GenerateResult:
    files: dict[str, Path]
    """By kind: `verilog`, `manifest`, `testbench` and the integration files."""

    @property
    def verilog(self) -> Path:
        return self.files["verilog"]

    def to_json(self) -> dict[str, Any]:
        return {kind: str(path) for kind, path in self.files.items()}


@dataclass(frozen=True, eq=False)
class RuleCurve:
    """How one update rule learns a channel."""

    design: Design
    samples: NDArray[np.int64]
    misalignment_db: NDArray[np.float64]

    @property
    def final_db(self) -> float:
        return self._mean_db(3 / 4, 1)

    @property
    def settled(self) -> bool:
        """Whether the last quarter of the run is hardly better than its middle."""
        return self._mean_db(1 / 3, 3 / 5) < self.final_db + _SAME_DB

    def samples_to(self, goal_db: float) -> int | None:
        reached = self.samples[self.misalignment_db <= goal_db]
        return int(reached[0]) if len(reached) else None

    def _mean_db(self, start: float, stop: float) -> float:
        share = self.samples / self.samples[-1]
        levels = self.misalignment_db[(start <= share) & (share <= stop)]
        return float(10 * np.log10(np.mean(10 ** (levels / 10))))


@dataclass(frozen=True, eq=False)
class Race:
    channel: str
    response: NDArray[Any]
    curves: tuple[RuleCurve, ...]
    """The design's own first."""

    def is_matched(self, curve: RuleCurve) -> bool:
        return abs(curve.final_db - self.curves[0].final_db) < _SAME_DB


@dataclass(frozen=True)
class Demonstration:
    races: tuple[Race, ...]
    trials: int
    snr_db: float


@dataclass(frozen=True)
class LinkDemonstration:
    """A receiver on made-up signals."""

    run: RunResult
    snr_db: float


@dataclass(frozen=True)
class NotRun:
    """A check that could not run, which is neither a pass nor a failure."""

    reason: str

    def to_json(self) -> dict[str, Any]:
        return {"ran": False, "reason": self.reason, "tests": 0, "failures": 0, "samples": 0}


@dataclass(frozen=True)
class BuildResult:
    design: Design
    fit: FitResult | None
    run: RunResult | None
    """What the core does to the user's signals, if there are any."""
    generated: dict[str, Path]
    manifest: dict[str, Any]
    verify: VerifyResult | NotRun
    synth: SynthResult
    power: PowerResult
    demonstration: Demonstration | LinkDemonstration | None
    """In their place, if there are none."""
    report: Path

    @property
    def complaint(self) -> str | None:
        """Why the build failed, if it did."""
        if not (isinstance(self.verify, NotRun) or self.verify.passed):
            return self.verify.complaint
        if (rate := self.synth.rate) and not rate.carried:
            wanted = f"{rate.wanted_hz:,.0f} samples a second"
            return f"the routed core is too slow for {wanted}. {rate.advice}"
        return None

    def to_json(self) -> dict[str, Any]:
        return {
            "fit": self.fit and self.fit.to_json(),
            "run": self.run and self.run.to_json(),
            "generate": {kind: str(path) for kind, path in self.generated.items()},
            "verify": {"ran": True, **self.verify.to_json()},
            "synth": self.synth.to_json(),
            "power": self.power.to_json(),
            "report": str(self.report),
        }
