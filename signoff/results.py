"""What `ssslms signoff` found."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from ..design import Design

Status = Literal["passed", "failed", "not run"]


@dataclass(frozen=True)
class Soak:
    samples: int
    seconds: float
    failure: str | None

    @property
    def passed(self) -> bool:
        return self.failure is None

    @property
    def summary(self) -> str:
        return self.failure or f"{self.samples:,} samples with no reset and no mismatch"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class DesignFailure:
    design: Design
    simulator: str
    test: str
    message: str
    rerun: str = ""


@dataclass(frozen=True)
class RandomDesigns:
    designs: int
    samples: int
    failure: DesignFailure | None

    @property
    def passed(self) -> bool:
        return self.designs > 0 and self.failure is None

    @property
    def summary(self) -> str:
        if failure := self.failure:
            where = f"design {self.designs}, once shrunk, fails {failure.test}"
            return f"{where}: {failure.message}. Rerun it with: {failure.rerun}"
        designs = f"{self.designs} design{'s' * (self.designs > 1)}"
        return f"{designs} and {self.samples:,} samples match the model"

    def to_json(self) -> dict[str, Any]:
        failure = self.failure and vars(self.failure) | {
            "design": self.failure.design.model_dump(mode="json", exclude_unset=True)
        }
        return {"designs": self.designs, "samples": self.samples, "failure": failure}


@dataclass(frozen=True)
class Stage:
    name: str
    status: Status
    summary: str
    result: Any = None
    """The stage's own typed result, if it got as far as one."""
    seconds: float = 0
    wanted: bool = True


@dataclass(frozen=True)
class SignoffResult:
    design: Design
    seed: int
    stages: tuple[Stage, ...]
    seconds: float
    report: Path

    def result_of(self, name: str) -> Any:
        return next(stage.result for stage in self.stages if stage.name == name)

    def having(self, status: Status) -> list[Stage]:
        return [stage for stage in self.stages if stage.status == status]

    @property
    def passed(self) -> bool:
        """Every stage ran and held. Part of a sign-off is not one."""
        return all(stage.status == "passed" for stage in self.stages)

    @property
    def verdict(self) -> str:
        if failed := self.having("failed"):
            return f"sign-off failed in {failed[0].name}: {failed[0].summary}"
        if missing := self.having("not run"):
            names = ", ".join(stage.name for stage in missing)
            reason = next((f": {stage.summary}" for stage in missing if stage.wanted), "")
            return f"not a full sign-off, as {names} did not run{reason}"
        return f"all {len(self.stages)} stages of the sign-off passed"

    def to_json(self) -> dict[str, Any]:
        coverage, mutation = self.result_of("coverage"), self.result_of("mutation")
        return {
            "passed": self.passed,
            "coverage": coverage and coverage.share,
            "mutants": mutation and mutation.mutants,
            "mutants_caught": mutation and mutation.mutants_caught,
            "seed": self.seed,
            "seconds": round(self.seconds, 1),
            "report": str(self.report),
            "design": self.design.resolved(),
            "stages": {
                stage.name: {
                    **(stage.result.to_json() if stage.result else {}),
                    "status": stage.status,
                    "summary": stage.summary,
                    "seconds": round(stage.seconds, 1),
                }
                for stage in self.stages
            },
        }
