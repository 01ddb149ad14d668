"""`ssslms sweep`: quality, area, Fmax and energy over a grid of designs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..common.progress import notice, progress
from ..design import Design
from ..report.folders import result_folder, root_of
from ..report.plotting import save_png
from ..report.sweep import plot, write_csv
from ..signals.coding import REALS, Coding
from ..signals.files import Specs
from ..studies.goal import Goal, goal_from
from ..studies.sweep.grid import expand, parse_axes
from ..studies.sweep.journal import Journal
from ..studies.sweep.plan import plan
from ..studies.sweep.results import SweepResult
from ..studies.sweep.runners import run_locally, run_on_cluster
from ..studies.sweep.table import Table
from ..studies.sweep.tasks import run_task
from ..studies.workload_files import WorkloadFiles
from ..swarm.engine.trials import worker_count
from .synth import synth

DEFAULT_GOAL = Goal("erle", -20.0)

_TABLE, _PLOT = "sweep.csv", "pareto.png"


def sweep(
    design: Design,
    vary: Mapping[str, Iterable[Any]] | Iterable[str],
    *,
    skip: Collection[str] = (),
    target: str | None = None,
    device: str | None = None,
    channel: Specs = None,
    baud: float | str | None = None,
    x: Specs = None,
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    snr_db: float | None = None,
    erle_db: float | None = None,
    misalignment_db: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: str | Path | None = None,
) -> SweepResult:
    """Measure `design` with every combination of `vary`: keys with values, or `KEY=A,B` texts.

    What an earlier sweep into `output` finished is not measured again. A point that fails raises
    nothing: see the result's `failed`.
    """
    if jobs is not None and (jobs < 1 or scheduler):
        raise InputError(
            "--jobs is the number of local cores to use: 1 or more, with no --scheduler"
        )
    points = expand(design, vary if isinstance(vary, Mapping) else parse_axes(vary))
    goal = goal_from(erle_db, misalignment_db) or DEFAULT_GOAL
    files = WorkloadFiles(channel, x, d, coding.with_codes(codes), snr_db, seed, baud)
    planned = plan(design, points, files, goal, skip, target, device, local=not scheduler)
    root = root_of(design, output)
    table = Table(planned, Journal(root, design.name, [*design.sources, *planned.inputs]))

    def publish(*, final: bool = False) -> SweepResult:
        with result_folder(design, root, "sweep", planned.inputs) as folder:
            table_path, plot_path = folder.file(_TABLE), folder.file(_PLOT)
            written = {"table": folder.final(_TABLE)}
            result = planned.result(table.rows(folder), table.reused, written)
            write_csv(table_path, result)
            if final and (drawing := plot(result)):
                save_png(drawing, plot_path)
                result = replace(result, files=written | {"plot": folder.final(_PLOT)})
        return result

    publish()
    waiting, work = table.waiting(), partial(run_task, synth)
    if table.reused:
        notice(f"{table.reused} measurements are kept from before, and {len(waiting)} are to do.")
    if not waiting:
        return publish(final=True)
    if scheduler:
        runner = run_on_cluster(work, waiting, planned.workloads, scheduler)
    else:
        runner = run_locally(work, waiting, planned.workloads, jobs or worker_count(-1))
    left = Counter(task.measure for task in waiting)
    try:
        with (
            runner as finished,
            progress(f"Sweeping {len(points)} points", len(waiting)) as advance,
        ):
            for task, outcome in finished:
                table.record(task, outcome)
                advance(1)
                left[task.measure] -= 1
                if not left[task.measure] and left.total():
                    so_far = publish().files["table"]
                    notice(f"Done with {task.measure}. The figures so far are in {so_far}")
    except BaseException:
        publish()
        raise
    return publish(final=True)
