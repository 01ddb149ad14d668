"""What `ssslms sweep` measured."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

Figures = dict[str, float | None]

# Whether more (1) or less (−1) is better, for the columns that rank designs.
DIRECTIONS = {
    "erle_db": 1,
    "misalignment_db": -1,
    "samples_to_goal": -1,
    "luts": -1,
    "multipliers": -1,
    "block_rams": -1,
    "area_um2": -1,
    "sample_rate_mhz": 1,
    "energy_pj_per_sample": -1,
}


@dataclass(frozen=True)
class Row:
    """One point. A measurement that failed or has yet to run leaves its figures out."""

    point: int
    keys: dict[str, Any]
    figures: Figures
    errors: tuple[str, ...]
    finished: bool

    @property
    def status(self) -> str:
        return "failed" if self.errors else "ok" if self.finished else "unfinished"


def front(rows: list[Row], columns: list[str]) -> list[Row]:
    """The rows that no other beats in one of `columns` without losing in another."""

    def merit(row: Row, column: str) -> float:
        value = row.figures.get(column)
        return -math.inf if value is None else DIRECTIONS[column] * value

    merits = np.array([[merit(row, column) for column in columns] for row in rows])
    return [
        row
        for row, own in zip(rows, merits, strict=True)
        if not np.any((merits >= own).all(1) & (merits > own).any(1))
    ]


@dataclass(frozen=True)
class SweepResult:
    rows: tuple[Row, ...]
    columns: tuple[str, ...]
    """The figures that were asked for."""
    quality: str
    """The column of the goal's metric."""
    goal_db: float
    workload: str
    target: str
    device: str | None
    not_run: dict[str, str]
    """The measurements that were left out, each with the reason."""
    reused: int
    """Measurements kept from an earlier run."""
    files: dict[str, Path]

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.errors]

    @cached_property
    def pareto(self) -> set[int]:
        """The points on the front, of those that were measured in full."""
        other_metric = {"erle_db", "misalignment_db"} - {self.quality}
        ranked = [name for name in self.columns if name in DIRECTIONS and name not in other_metric]
        return {row.point for row in front([r for r in self.rows if r.status == "ok"], ranked)}

    @property
    def table(self) -> list[dict[str, Any]]:
        """The rows as the CSV has them."""
        return [
            {
                "point": row.point,
                **row.keys,
                **{column: row.figures.get(column) for column in self.columns},
                "pareto": row.point in self.pareto,
                "status": row.status,
                "error": "; ".join(row.errors) or None,
            }
            for row in self.rows
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "points": self.table,
            "failed": len(self.failed),
            "goal": {self.quality: self.goal_db},
            "workload": self.workload,
            "target": self.target,
            "device": self.device,
            "not_run": self.not_run,
            "reused": self.reused,
            "files": {role: str(path) for role, path in self.files.items()},
        }
