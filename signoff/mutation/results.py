"""What became of each seeded fault."""

from dataclasses import asdict, dataclass
from typing import Any

TARGET = 0.99
"""The share of the mutants that change behaviour which must be caught."""
ASSUMPTION = "that a tap uses its inputs only on their own clocks is assumed"
"""It ends an excuse that rests on it."""


@dataclass(frozen=True)
class Mutant:
    description: str
    caught_by: str | None = None
    """The first scenario that failed, cheapest first."""
    failure: str | None = None
    excuse: str | None = None
    """Why it changes no result, if that has been shown."""
    recipe: str = ""
    """The Yosys command that made it."""

    @property
    def survived(self) -> bool:
        return self.caught_by is None and self.excuse is None


@dataclass(frozen=True)
class MutationResult:
    classic: tuple[Mutant, ...] = ()
    generated: tuple[Mutant, ...] = ()
    """Those from Yosys's `mutate`."""
    scenarios: int = 0
    seed: int = 0
    not_run: str | None = None

    @property
    def mutants(self) -> int:
        """The generated mutants that were not shown to be harmless."""
        return len(self.generated) - len(self.excused)

    @property
    def mutants_caught(self) -> int:
        return sum(mutant.caught_by is not None for mutant in self.generated)

    @property
    def classic_caught(self) -> int:
        return sum(mutant.caught_by is not None for mutant in self.classic)

    @property
    def excused(self) -> tuple[Mutant, ...]:
        return tuple(mutant for mutant in self.generated if mutant.excuse)

    @property
    def survivors(self) -> tuple[Mutant, ...]:
        return tuple(mutant for mutant in (*self.classic, *self.generated) if mutant.survived)

    @property
    def passed(self) -> bool:
        enough = self.mutants > 0 and self.mutants_caught >= TARGET * self.mutants
        return enough and self.classic_caught == len(self.classic)

    @property
    def failed(self) -> bool:
        return self.not_run is None and not self.passed

    @property
    def summary(self) -> str:
        if self.not_run:
            return self.not_run
        # Rounded down, so that a miss never reads as the target.
        share = 1000 * self.mutants_caught // max(self.mutants, 1) / 10
        assumed = sum(str(mutant.excuse).endswith(ASSUMPTION) for mutant in self.excused)
        proviso = f", {assumed} of them on an assumption about the taps" * bool(assumed)
        return (
            f"{self.mutants_caught} of {self.mutants} mutants caught ({share:g}%), and "
            f"{self.classic_caught} of {len(self.classic)} classic faults; "
            f"{len(self.excused)} more are shown to change no result{proviso}"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "mutants": self.mutants,
            "mutants_caught": self.mutants_caught,
            "mutants_excused": len(self.excused),
            "survivors": [mutant.description for mutant in self.survivors],
            **asdict(self),
        }
