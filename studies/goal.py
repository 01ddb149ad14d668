"""The quality that a design is asked to reach."""

from dataclasses import dataclass
from typing import Literal

from ..common.errors import InputError
from ..design import Design
from ..jobs import job_of
from .workloads import Workload

Metric = Literal["erle", "misalignment"]


@dataclass(frozen=True)
class Goal:
    """`level_db` is an error level, so lower is better: the misalignment, or minus the ERLE."""

    metric: Metric
    level_db: float

    def figure(self, level_db: float) -> float:
        """An error level as users quote it."""
        return -level_db if self.metric == "erle" else level_db

    def quote(self, level_db: float) -> str:
        name = "an ERLE" if self.metric == "erle" else "a misalignment"
        return f"{name} of {round(self.figure(level_db), 1):g} dB"

    def require_measurable(self, workload: Workload, design: Design) -> None:
        if self.metric == "misalignment" and workload.optimum(design) is None:
            lack = job_of(design).without_true_weights
            raise InputError(f"misalignment needs a true response, and {lack}")


def goal_from(erle_db: float | None, misalignment_db: float | None) -> Goal | None:
    """A misalignment may be given with either sign."""
    if erle_db is not None and misalignment_db is not None:
        raise InputError("give one goal: --erle or --misalignment")
    if erle_db is not None:
        if not 0 < erle_db <= 150:
            raise InputError(f"--erle must be above 0 and at most 150 dB, not {erle_db:g}")
        return Goal("erle", -erle_db)
    if misalignment_db is not None:
        if not 0 < abs(misalignment_db) <= 150:
            raise InputError(
                f"--misalignment must be below 0 and at least -150 dB, not {misalignment_db:g}"
            )
        return Goal("misalignment", -abs(misalignment_db))
    return None
