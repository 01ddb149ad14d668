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
class Demonstration:
    samples: NDArray[np.int64]
    misalignment_db: dict[str, NDArray[np.float64]]
    """By update rule, the design's own first."""
    response: NDArray[np.float64]
    weights: NDArray[np.float64]
    trials: int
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
    generated: dict[str, Path]
    manifest: dict[str, Any]
    verify: VerifyResult | NotRun
    synth: SynthResult
    power: PowerResult
    demonstration: Demonstration
    report: Path

    @property
    def complaint(self) -> str | None:
        """Why the build failed, if it did."""
        if isinstance(self.verify, NotRun) or self.verify.passed:
            return None
        return self.verify.complaint

    def to_json(self) -> dict[str, Any]:
        return {
            "generate": {kind: str(path) for kind, path in self.generated.items()},
            "verify": {"ran": True, **self.verify.to_json()},
            "synth": self.synth.to_json(),
            "power": self.power.to_json(),
            "report": str(self.report),
        }
