"""Which points were hit."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class CoveragePoint:
    group: str
    name: str
    hits: dict[str, int]
    """The clocks on which it was met, by test."""
    out_of_reach: str = ""
    """Why this design need not meet it, if so."""

    @property
    def title(self) -> str:
        return f"{self.group}: {self.name}"


@dataclass(frozen=True)
class Coverage:
    points: tuple[CoveragePoint, ...]
    failures: tuple[str, ...] = ()

    @property
    def wanted(self) -> list[CoveragePoint]:
        return [point for point in self.points if not point.out_of_reach]

    @property
    def holes(self) -> list[CoveragePoint]:
        return [point for point in self.wanted if not point.hits]

    @property
    def share(self) -> float:
        return 1 - len(self.holes) / len(self.wanted)

    @property
    def passed(self) -> bool:
        return not (self.holes or self.failures)

    @property
    def summary(self) -> str:
        text = f"{len(self.wanted) - len(self.holes)} of {len(self.wanted)} points hit"
        if excused := len(self.points) - len(self.wanted):
            text += f", and {excused} out of this design's reach"
        if self.failures:
            return f"{text}; {self.failures[0]}"
        return f"{text}; the first hole is {self.holes[0].title}" if self.holes else text

    def to_json(self) -> dict[str, Any]:
        return {
            "holes": [point.title for point in self.holes],
            "failures": list(self.failures),
            "points": [asdict(point) for point in self.points],
        }
