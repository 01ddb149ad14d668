"""The one line that the harness writes when it stops, put into words."""

from dataclasses import dataclass, field
from pathlib import Path

PROGRAM_FILE, VERDICT_FILE, SUITE_FILE = "program", "verdict", "suite.json"


@dataclass(frozen=True)
class Outcome:
    failure: str | None
    samples: int = 0
    """Results that were compared with the model's and found equal."""
    hits: tuple[int, ...] = field(default=(), repr=False)
    """For each coverage point, the clocks on which it was met."""

    @property
    def passed(self) -> bool:
        return self.failure is None


def outcome_file(test: str) -> str:
    """Where a cocotb test leaves its `Outcome`."""
    return f"{test}.outcome"


def read_verdict(path: Path, samples: int) -> Outcome:
    """Only a finished line that accounts for all `samples` is a pass."""
    text = path.read_text(errors="replace") if path.exists() else ""
    if not text.endswith("\n"):
        return Outcome("the simulation stopped before the test had ended")
    word, accepted, compared, clock, sample, *rest = text.strip().split("|")
    if word == "pass":
        if int(accepted) != samples:
            return Outcome(f"the core was sent {accepted} of {samples} samples", int(compared))
        return Outcome(None, int(compared), tuple(map(int, rest)))
    signal, rule, index, expected, got = rest
    if int(index) >= 0:
        signal += f"{int(index):#x}" if signal.endswith("address ") else f"[{index}]"
    return Outcome(mismatch(int(sample), signal, expected, got, int(clock), rule), int(compared))


def mismatch(
    sample: int, signal: str, expected: object, got: object, clock: int, rule: str = ""
) -> str:
    reason = f" ({rule})" if rule else ""
    return f"sample {sample}, clock {clock}: {signal} expected {expected}, got {got}{reason}"
