"""How well a point of a sweep adapts."""

from ...common.errors import InputError
from ...design import Design
from ...jobs.made_up import Trial
from ..goal import Goal
from ..learning import Ensemble
from ..workloads import Recorded, Use, Workload
from .results import Figures

COLUMNS = ("erle_db", "misalignment_db", "samples_to_goal")
RUNS = 8


def trials(design: Design, workload: Workload, runs: int, samples: int) -> list[Trial]:
    """`runs` through a channel, or a recording once from its start; at most `samples` long."""
    lines = design.structure.lines
    if isinstance(workload, Recorded):
        if (given := workload.x.shape[1] // lines.samples_per_symbol) != lines.inputs:
            raise InputError(f"x has {given} input(s), and the design has {lines.inputs}")
        return [workload.excerpt(slice(samples))]
    if (given := len(workload.response)) != lines.inputs:
        raise InputError(
            f"there are channels for {given} input(s), and the design has {lines.inputs}"
        )
    return workload.trials(design, Use.TEST, runs, samples)


def measure_quality(design: Design, workload: Workload, goal: Goal) -> Figures:
    goal.require_measurable(workload, design)
    if isinstance(workload, Recorded):
        samples = len(workload.d)
    else:
        schedule = design.structure.schedule
        settling = 3 * schedule.settling + 2 * design.structure.lines.delay
        updates = max(20_000, 128 * design.total_taps, settling)
        samples = min(updates * schedule.update_every, 2**20)
    ensemble = Ensemble(design, trials(design, workload, RUNS, samples))
    learning = ensemble.learn(design, workload.optimum(design))
    curve, misalignment = learning.curve(goal.metric), learning.misalignment
    reached = curve.settled_db <= goal.level_db
    return {
        "erle_db": round(-learning.error.settled_db, 2),
        "misalignment_db": round(misalignment.settled_db, 2) if misalignment else None,
        "samples_to_goal": round(curve.samples_short_of(goal.level_db)) if reached else None,
    }
