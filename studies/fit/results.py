"""What fitting a design to a user's signals gave."""

from dataclasses import asdict, dataclass
from typing import Any

from ...design import Design
from ...jobs.results import Advice, Performance


@dataclass(frozen=True)
class FitResult:
    given: Design
    design: Design
    changes: tuple[Advice, ...]
    """Each with its reason, in the order in which they were made."""
    findings: tuple[Advice, ...]
    """What holds the result back, and no key can cure."""
    before: Performance
    after: Performance
    """Both on the part of the signals that nothing was fitted on."""
    designs_tried: int
    files: tuple[str, ...]

    @property
    def complaint(self) -> str | None:
        if self.after.locked is False:
            return "no design that was tried locks on these signals"
        diverges = "every design that was tried diverges: leave more keys free to be fitted"
        return diverges if self.after.diverged else None

    @property
    def reasons(self) -> dict[str, str]:
        """For each key that changed."""
        return {key: change.message for change in self.changes for key in change.settings}

    def to_json(self) -> dict[str, Any]:
        return {
            "changes": [asdict(change) for change in self.changes],
            "findings": [asdict(finding) for finding in self.findings],
            "before": asdict(self.before),
            "after": asdict(self.after),
            "designs_tried": self.designs_tried,
        }
