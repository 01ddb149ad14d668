"""`ssslms sweep`: quality, area, Fmax and energy over a grid of designs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..common.output import OutputFolder
from ..common.progress import notice, progress
from ..design import Design
from ..report.plotting import save_png
from ..report.sweep import plot, write_csv
from ..signals.coding import REALS, Coding
from ..studies.goal import Goal, goal_from
from ..studies.sweep.grid import expand, parse_axes
from ..studies.sweep.journal import Journal
from ..studies.sweep.results import Row, SweepResult
from ..studies.sweep.runners import run_locally, run_on_cluster
from ..studies.workload_files import Specs, WorkloadFiles
from ..swarm.engine.trials import worker_count
from .folders import result_folder, root_of
from .sweep_jobs import Failure, Job, run_job
from .sweep_plan import Plan, plan

DEFAULT_GOAL = Goal("erle", -20.0)

_FILES = {"table": "sweep.csv", "plot": "pareto.png"}


def sweep(
    design: Design,
    vary: Mapping[str, Iterable[Any]] | Iterable[str],
    *,
    skip: Collection[str] = (),
    target: str | None = None,
    device: str | None = None,
    channel: Specs = None,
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
    files = WorkloadFiles(channel, x, d, coding.with_codes(codes), snr_db, seed)
    planned = plan(design, points, files, goal, skip, target, device, local=not scheduler)
    table = _Table(planned, design, root_of(design, output))
    table.publish()

    waiting = table.waiting()
    if table.reused:
        notice(f"{table.reused} measurements are kept from before, and {len(waiting)} are to do.")
    if not waiting:
        return table.publish(final=True)
    if scheduler:
        runner = run_on_cluster(run_job, waiting, planned.workloads, scheduler)
    else:
        runner = run_locally(run_job, waiting, planned.workloads, jobs or worker_count(-1))
    left = Counter(job.measure for job in waiting)
    try:
        with (
            runner as finished,
            progress(f"Sweeping {len(points)} points", len(waiting)) as advance,
        ):
            for job, outcome in finished:
                table.record(job, outcome)
                advance(1)
                left[job.measure] -= 1
                if not left[job.measure] and left.total():
                    so_far = table.publish().files["table"]
                    notice(f"Done with {job.measure}. The figures so far are in {so_far}")
    except BaseException:
        table.publish()
        raise
    return table.publish(final=True)


class _Table:
    """What is known so far, and its files."""

    def __init__(self, planned: Plan, design: Design, root: Path) -> None:
        self._plan, self._design, self._root = planned, design, root
        self._journal = Journal(root, design.name, [*design.sources, *planned.inputs])
        self._failures: dict[str, Failure] = {}
        self._jobs = {job.key: job for jobs in planned.jobs for job in jobs}
        self.reused = len(self._jobs.keys() & self._journal.figures.keys())

    def waiting(self) -> list[Job]:
        """Each measurement for all points before the next, so that the quick ones show early."""
        jobs = (job for key, job in self._jobs.items() if key not in self._journal.figures)
        return sorted(jobs, key=lambda job: self._plan.measures.index(job.measure))

    def record(self, job: Job, outcome: Any) -> None:
        """A failure is not kept in the journal, so the next run tries again."""
        if isinstance(outcome, BaseException):
            outcome = Failure(f"its worker ended in {type(outcome).__name__}", str(outcome))
        if isinstance(outcome, Failure):
            self._failures[job.key] = outcome
        else:
            self._journal.record(job.key, outcome)

    def publish(self, *, final: bool = False) -> SweepResult:
        with result_folder(self._design, self._root, "sweep", self._plan.inputs) as folder:
            paths = {role: folder.file(name) for role, name in _FILES.items()}
            rows = [self._row(place, folder) for place in range(len(self._plan.points))]
            result = self._plan.result(rows, self.reused, {"table": folder.final(_FILES["table"])})
            write_csv(paths["table"], result)
            if final and (drawing := plot(result)):
                save_png(drawing, paths["plot"])
                result = replace(
                    result, files=result.files | {"plot": folder.final(_FILES["plot"])}
                )
        return result

    def _row(self, place: int, folder: OutputFolder) -> Row:
        point, jobs = self._plan.points[place], self._plan.jobs[place]
        errors = [point.error] if point.error else []
        figures = {}
        for job in jobs:
            figures.update(self._journal.figures.get(job.key, {}))
            if failure := self._failures.get(job.key):
                errors.append(f"{job.measure}: {failure.message}")
                if failure.log:
                    name = f"sweep-logs/{place + 1}-{job.measure}.log"
                    folder.file(name).write_text(failure.log, encoding="utf-8")
                    errors[-1] += f" (see {name})"
        finished = all(job.key in self._journal.figures for job in jobs)
        return Row(place + 1, point.keys, figures, tuple(errors), finished)
