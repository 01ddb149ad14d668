"""How well a point of a sweep adapts."""

import numpy as np

from ...common.errors import InputError
from ...design import Design
from ...signals import channels
from ..goal import Goal
from ..learning import Ensemble
from ..workloads import Channel, Recorded, Trial, Use, Workload
from .results import Figures

COLUMNS = ("erle_db", "misalignment_db", "samples_to_goal")
RUNS = 8

_LINK = np.array([0.15, 0.8, 0.3, -0.1])
_DECAY_DB = 40


def built_in_channel(design: Design, longest: int, snr_db: float, seed: int) -> Channel:
    """A link for an equaliser; else an echo that dies away over `longest` taps."""
    if design.slicer_levels:
        link = Channel(np.tile(_LINK, (design.inputs, 1)), snr_db, seed)
        return Channel(link.response * design.input_rms / link.level(design), snr_db, seed)
    taps = channels.dispersive(np.random.default_rng(seed), design.inputs * longest)
    echo = taps.reshape(design.inputs, -1) * np.logspace(0, -_DECAY_DB / 20, longest)
    delay = max(design.bulk_delay - design.reference_delay, 0)
    return Channel(np.pad(0.5 * echo / np.linalg.norm(echo), ((0, 0), (delay, 0))), snr_db, seed)


def trials(design: Design, workload: Workload, runs: int, samples: int) -> list[Trial]:
    """`runs` through a channel, or a recording once from its start; at most `samples` long."""
    recorded = isinstance(workload, Recorded)
    given = workload.x.shape[1] if isinstance(workload, Recorded) else len(workload.response)
    if given != design.inputs:
        what = "x has" if recorded else "there are channels for"
        raise InputError(f"{what} {given} input(s), and the design has {design.inputs}")
    if isinstance(workload, Recorded):
        return [Trial(workload.x[:samples], workload.d[:samples])]
    return workload.trials(design, Use.JUDGE, runs, samples)


def measure_quality(design: Design, workload: Workload, goal: Goal) -> Figures:
    goal.require_measurable(workload, design)
    if isinstance(workload, Recorded):
        samples = len(workload.d)
    else:
        settling = 3 * max(design.warmup, *design.gear_shifts, 0) + 2 * design.bulk_delay
        samples = min(max(20_000, 128 * design.total_taps, settling), 2**20)
    ensemble = Ensemble(design, trials(design, workload, RUNS, samples))
    learning = ensemble.learn(design, workload.optimum(design))
    curve, misalignment = learning.curve(goal.metric), learning.misalignment
    reached = curve.settled_db <= goal.level_db
    return {
        "erle_db": round(-learning.error.settled_db, 2),
        "misalignment_db": round(misalignment.settled_db, 2) if misalignment else None,
        "samples_to_goal": round(curve.samples_short_of(goal.level_db)) if reached else None,
    }
