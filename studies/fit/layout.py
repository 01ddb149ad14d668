"""The keys that a design needs before its signals can even be read."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from ...design import Design
from ...jobs import job_of
from ...jobs.results import Advice
from ...signals.agreement import LayoutError
from ...signals.coding import Coding
from ...signals.files import Recording, Specs, listed
from .results import FitResult


@dataclass(frozen=True)
class Opened:
    given: Design
    design: Design
    """The one given, with the `changes` by which it reads the files."""
    changes: tuple[Advice, ...]
    recording: Recording

    def told(self, result: FitResult) -> FitResult:
        """A fit of `design`, as one of the design given."""
        return replace(result, given=self.given, changes=self.changes + result.changes)


def open_to_fit(
    given: Design,
    x: Specs,
    d: str | Path | None,
    coding: Coding,
    keep: Collection[str],
    train: int | None = None,
) -> Opened:
    design, changes, settled = given, [], set(keep)
    while True:
        try:
            recording = job_of(design).playback(listed(x), d, coding, train).recording
        except LayoutError as error:
            settings = error.settings
            if design.structure.carrier and settings == {"complex": False}:
                settings = settings | {"carrier": False}
            if not settled.isdisjoint(settings):
                raise
            design = design.replace(**settings)
            changes.append(Advice("layout", error.reason, settings))
            settled |= settings.keys()
        else:
            return Opened(given, design, tuple(changes), recording)
