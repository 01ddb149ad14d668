"""What the proofs found."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["proved", "failed", "undecided", "not applicable"]


@dataclass(frozen=True)
class Witness:
    """A trace that had to exist: to a covered state, or from a seeded fault to a failed check."""

    name: str
    found: bool | None
    """None if the search did not end."""
    clocks: int


@dataclass(frozen=True)
class PartResult:
    claim: str
    status: Status
    size: str | None
    """The size at which it was proved, if that is not the design's own."""
    abstraction: str
    assumes: str
    """What it takes on trust, if anything."""
    detail: str
    covers: tuple[Witness, ...]
    faults: tuple[Witness, ...]


@dataclass(frozen=True)
class ProofResult:
    name: str
    title: str
    parts: tuple[PartResult, ...]
    reason: str = ""
    """Why it does not apply."""

    @property
    def status(self) -> Status:
        statuses = {part.status for part in self.parts}
        worst_first: tuple[Status, ...] = ("failed", "undecided", "proved")
        return next((status for status in worst_first if status in statuses), "not applicable")


@dataclass(frozen=True)
class ProofsResult:
    """Every proof is unbounded: it holds for any number of clocks, or is not called proved."""

    proofs: tuple[ProofResult, ...]

    @property
    def passed(self) -> bool:
        return all(proof.status in ("proved", "not applicable") for proof in self.proofs)

    @property
    def failed(self) -> bool:
        return any(proof.status == "failed" for proof in self.proofs)

    @property
    def summary(self) -> str:
        applicable = [proof for proof in self.proofs if proof.parts]
        proved = sum(proof.status == "proved" for proof in applicable)
        others = [f"{p.name}: {p.status}" for p in self.proofs if p.status != "proved"]
        reduced = [p.name for p in applicable if any(part.size for part in p.parts)]
        others += [f"{name}: at a reduced size" for name in reduced]
        trusted = ((p.name, part.assumes) for p in applicable for part in p.parts if part.assumes)
        others += [f"{name}: assumes {assumed}" for name, assumed in dict.fromkeys(trusted)]
        notes = f" ({'; '.join(others)})" if others else ""
        return f"{proved} of {len(applicable)} proved, unbounded{notes}"

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "proofs": [
                asdict(proof) | {"status": proof.status, "unbounded": proof.status == "proved"}
                for proof in self.proofs
            ],
        }
