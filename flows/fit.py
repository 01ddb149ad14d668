"""`ssslms init --x --d`: a design fitted to a user's signals, or to a channel."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..design import Design
from ..signals.coding import REALS, Coding
from ..signals.files import Specs
from ..studies.fit.layout import open_to_fit
from ..studies.fit.results import FitResult
from ..studies.fit.study import fit_design
from ..studies.made_up_recording import made_up
from ..studies.workload_files import WorkloadFiles


def fit(
    design: Design,
    x: Specs = None,
    d: str | Path | None = None,
    *,
    keep: Collection[str] = (),
    coding: Coding = REALS,
    channel: Specs = None,
    baud: float | str | None = None,
    snr_db: float | None = None,
) -> FitResult:
    """The smallest core like `design` that comes near the best fixed filter. It writes no file.

    The keys `keep` stay as they are. Raises `InputError` if there is nothing to fit to. In place
    of signals, the job's own may be sent through a `channel`, as in `tune`.
    """
    files = WorkloadFiles(channel, x, d, coding, snr_db, baud=baud)
    if files.makes_signals:
        made = made_up(design, files)
        names = tuple(path.name for path in made.sources)
        return replace(fit_design(design, made.recording, keep), files=names)
    opened = open_to_fit(design, x, d, coding, keep)
    return opened.told(fit_design(opened.design, opened.recording, keep))
