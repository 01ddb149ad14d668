"""`ssslms tune`: search a design's steps and schedule on the user's signals or channel."""

from collections.abc import Collection
from pathlib import Path

from ..design import Design, to_toml
from ..report.folders import result_folder
from ..report.plotting import save_png
from ..report.tune import file_heading, plot
from ..signals.coding import REALS, Coding
from ..signals.files import Specs
from ..studies.goal import goal_from
from ..studies.tuning.results import TuneResult
from ..studies.tuning.tuner import tune_design
from ..studies.workload_files import WorkloadFiles
from ..swarm.engine.trials import worker_count

_DESIGN, _PLOT = "tuned.toml", "tune.png"


def tune(
    design: Design,
    *,
    channel: Specs = None,
    baud: float | str | None = None,
    x: Specs = None,
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    snr_db: float | None = None,
    erle_db: float | None = None,
    misalignment_db: float | None = None,
    smallest: bool = False,
    keep: Collection[str] = (),
    effort: float = 1.0,
    seed: int = 0,
    output: str | Path | None = None,
) -> TuneResult:
    """Find the design that reaches the goal soonest and stays stable at ±6 dB.

    A goal that is out of reach raises nothing: see the result's `met`.
    """
    goal = goal_from(erle_db, misalignment_db)
    coding = coding.with_codes(codes)
    workload, inputs = WorkloadFiles(channel, x, d, coding, snr_db, seed, baud).open(design)
    kept = [key.strip().lower() for keys in keep for key in keys.split(",")]
    if coding.codes:
        # The user's codes would mean something else at another width.
        kept.append("sample_bits")
    with result_folder(design, output, "tune", inputs) as folder:
        design_path, plot_path = folder.file(_DESIGN), folder.file(_PLOT)
        tuning = tune_design(
            design,
            workload,
            goal,
            smallest=smallest,
            keep=kept,
            effort=effort,
            threads=worker_count(-1),
        )
        if tuning.after.stable:
            text = file_heading(tuning) + to_toml(tuning.after.design)
            design_path.write_text(text, encoding="utf-8")
        save_png(plot(tuning), plot_path)
    return TuneResult(
        **vars(tuning),
        design_file=folder.final(_DESIGN) if tuning.after.stable else None,
        plot=folder.final(_PLOT),
    )
