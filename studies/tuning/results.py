"""What `ssslms tune` found. Figures are as users quote them: a higher ERLE is better."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...design import Design


@dataclass(frozen=True, eq=False)
class Condition:
    """How a design did at one input level, on data that it was not tuned on."""

    name: str
    samples_to_goal: int | None
    """None if it did not settle at the goal."""
    settled_db: float
    stable: bool
    binding: bool
    """False for LMS steps alone that are no larger than the user's own."""
    samples: NDArray[np.int64]
    curve_db: NDArray[np.float64]


@dataclass(frozen=True)
class Performance:
    design: Design
    conditions: tuple[Condition, ...]
    """The level as given comes first."""

    @property
    def samples_to_goal(self) -> int | None:
        return self.conditions[0].samples_to_goal

    @property
    def settled_db(self) -> float:
        return self.conditions[0].settled_db

    @property
    def stable(self) -> bool:
        return all(condition.stable for condition in self.conditions if condition.binding)

    def to_json(self) -> dict[str, Any]:
        def figures(of: Performance | Condition) -> dict[str, Any]:
            return {key: getattr(of, key) for key in ("samples_to_goal", "settled_db", "stable")}

        return figures(self) | {"conditions": {c.name: figures(c) for c in self.conditions}}


@dataclass(frozen=True)
class Tuning:
    metric: Literal["erle", "misalignment"]
    goal_db: float
    before: Performance
    after: Performance
    """The best design found. It is unstable only if every design tried was."""
    designs_tried: int
    runs: int
    """The trials in the final judgement."""
    notes: tuple[str, ...]

    @property
    def met(self) -> bool:
        return self.after.stable and self.after.samples_to_goal is not None

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The keys whose value in force has changed, each before and after."""
        before, after = self.before.design.resolved(), self.after.design.resolved()
        unused = {"initial_weights", "slicer_levels", *self.after.design.unused_keys}
        changed = [key for key in before if key not in unused and before[key] != after[key]]
        return {key: (before[key], after[key]) for key in changed}


@dataclass(frozen=True)
class TuneResult(Tuning):
    design_file: Path | None
    """None if no stable design was found."""
    plot: Path

    @property
    def design(self) -> Design:
        return self.after.design

    def to_json(self) -> dict[str, Any]:
        return {
            "met": self.met,
            "metric": self.metric,
            "goal_db": self.goal_db,
            "before": self.before.to_json(),
            "after": self.after.to_json(),
            "changes": {key: after for key, (_, after) in self.changes.items()},
            "designs_tried": self.designs_tried,
            "notes": list(self.notes),
            "design_file": self.design_file and str(self.design_file),
            "plot": str(self.plot),
        }
