"""What simulating the FPGA netlists found."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class NetlistRun:
    target: str
    title: str
    cells: int = 0
    scenarios: int = 0
    samples: int = 0
    """Results that were compared with the model's and found equal."""
    stand_ins: tuple[str, ...] = ()
    """Cell types for which Yosys ships no model, so that ours stood in."""
    failure: str | None = None
    not_run: str | None = None

    @property
    def passed(self) -> bool:
        return self.samples > 0 and self.failure is None and self.not_run is None


@dataclass(frozen=True)
class NetlistsResult:
    runs: tuple[NetlistRun, ...]
    size: str | None = None
    """The size that was synthesised, if that is not the design's own."""
    not_reached: tuple[str, ...] = ()
    """The counts in the design that are too far for a netlist's run."""

    @property
    def passed(self) -> bool:
        return bool(self.runs) and all(run.passed for run in self.runs)

    @property
    def failed(self) -> bool:
        return any(run.failure for run in self.runs)

    @property
    def summary(self) -> str:
        def outcome(run: NetlistRun) -> str:
            ours = f", with stand-ins for {' and '.join(run.stand_ins)}" * bool(run.stand_ins)
            return run.not_run or run.failure or f"{run.samples:,} samples bit-exact{ours}"

        outcomes = "; ".join(f"{run.title}: {outcome(run)}" for run in self.runs)
        outcomes += f" (reduced to {self.size})" * bool(self.size)
        return outcomes + f"; not reached: {', '.join(self.not_reached)}" * bool(self.not_reached)

    def to_json(self) -> dict[str, Any]:
        runs = [asdict(run) | {"passed": run.passed} for run in self.runs]
        return {
            "passed": self.passed,
            "size": self.size,
            "not_reached": list(self.not_reached),
            "runs": runs,
        }
