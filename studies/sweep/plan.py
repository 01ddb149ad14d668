"""From a sweep's options to its tasks. All that can be refused is refused here, before any work."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import InputError, ToolError
from ...design import Design
from ...jobs import job_of
from ...synth.fpga.nextpnr import require_nextpnr
from ...synth.fpga.parts import DEFAULT_DEVICES, Part, find_part
from ...synth.targets import TARGETS
from ..goal import Goal
from ..workload_files import WorkloadFiles
from ..workloads import Channel, Workload
from .grid import Point
from .results import Row, SweepResult
from .tasks import MEASURES, Task, columns, source_digest, workload_digest


@dataclass(frozen=True)
class Plan:
    points: list[Point]
    tasks: list[list[Task]]
    """For each point."""
    workloads: dict[str, Workload]
    inputs: tuple[Path, ...]
    measures: list[str]
    not_run: dict[str, str]
    goal: Goal
    target: str
    device: str | None

    def result(self, rows: list[Row], reused: int, files: dict[str, Path]) -> SweepResult:
        order = sorted(self.measures, key=["quality", "area", "fmax", "energy"].index)
        return SweepResult(
            rows=tuple(rows),
            columns=tuple(name for measure in order for name in columns(measure, self.target)),
            quality=f"{self.goal.metric}_db",
            goal_db=self.goal.figure(self.goal.level_db),
            workload=", ".join(path.name for path in self.inputs) or "the built-in channel",
            target=self.target,
            device=self.device if "fmax" in self.measures else None,
            not_run=self.not_run,
            reused=reused,
            files=files,
        )


def plan(
    base: Design,
    points: list[Point],
    files: WorkloadFiles,
    goal: Goal,
    skip: Collection[str],
    target: str | None,
    device: str | None,
    *,
    local: bool,
) -> Plan:
    target, part = _target_and_part(target, device)
    not_run = _left_out(skip, target, part, local)
    measures = [measure for measure in MEASURES if measure not in not_run]
    if not measures:
        raise InputError("every measurement is left out, so there is nothing to sweep")
    designs = [point.design for point in points if point.design]
    for design in designs if "quality" in measures else ():
        job_of(design).require_open_loop("a sweep's quality", "add --skip quality; ")
    own, inputs = _own_workload(base, designs, files, goal)
    own_name = workload_digest(own) if own else None
    workloads = {own_name: own} if own_name and own else {}
    longest, source = max(design.taps for design in designs), source_digest()
    device = part.name if part else None

    def tasks(design: Design) -> list[Task]:
        name = own_name
        if name is None:
            job = job_of(design)
            response = job.built_in_response(longest, files.seed)
            made = Channel(response, files.noise_db(job), files.seed)
            workloads[name := workload_digest(made)] = made
        every = {
            "quality": Task("quality", design, source, workload=name, goal=goal),
            "energy": Task("energy", design, source, workload=own_name),
            "area": Task("area", design, source, target=target),
            "fmax": Task("fmax", design, source, device=device),
        }
        return [every[measure] for measure in measures]

    each = [tasks(point.design) if point.design else [] for point in points]
    return Plan(points, each, workloads, inputs, measures, not_run, goal, target, device)


def _target_and_part(target: str | None, device: str | None) -> tuple[str, Part | None]:
    named = find_part(device) if device else None
    target = (target or (named.family.target if named else "ecp5")).strip().lower()
    if target not in TARGETS:
        raise InputError(f"unknown target {target!r}: choose from {', '.join(TARGETS)}")
    if named and named.family.target != target:
        raise InputError(f"--device {named.name} does not go with --target {target}")
    default = DEFAULT_DEVICES.get(target)
    return target, named or (find_part(default) if default else None)


def _left_out(skip: Collection[str], target: str, part: Part | None, local: bool) -> dict[str, str]:
    skipped = [word.strip().lower() for text in skip for word in text.split(",")]
    if unknown := [word for word in skipped if word not in MEASURES]:
        raise InputError(f"--skip {unknown[0]!r}: choose from {', '.join(MEASURES)}")
    reasons = {}
    if part is None:
        reasons["fmax"] = f"only ecp5 and ice40 can be routed, not {target}"
    elif local:
        try:
            require_nextpnr(part)
        except ToolError as error:
            reasons["fmax"] = str(error)
    return reasons | dict.fromkeys(skipped, "skipped")


def _own_workload(
    base: Design, designs: list[Design], files: WorkloadFiles, goal: Goal
) -> tuple[Workload | None, tuple[Path, ...]]:
    if not (files.channel or files.x):
        return None, ()
    layouts = {(d.structure.parts, d.structure.lines.samples_per_symbol) for d in designs}
    if len(layouts) > 1:
        raise InputError(
            "your files suit one value of complex and of samples_per_symbol: vary those on the "
            "built-in channel"
        )
    # Reals are read at the finest width that any point has. Codes belong to the design given.
    reader = base if files.coding.codes else max(designs, key=lambda design: design.sample_bits)
    workload, inputs = files.open(reader)
    goal.require_measurable(workload, reader)
    return workload, inputs
