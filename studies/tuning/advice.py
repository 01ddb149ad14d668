"""Why a goal was out of reach, and which other keys would bring it nearer."""

import numpy as np

from ...design import Design
from ...jobs import job_of
from ...jobs.fit.base import BaseFitter
from ...jobs.fit.capture import FINEST_BITS, Capture
from ...jobs.fit.choose import fitter_for
from ...signals.files import recording_of
from ...signals.metrics import ratio_db
from ..goal import Goal
from ..workloads import Recorded, Use, Workload

_SAMPLES_A_TAP, _FEWEST_SAMPLES = 128, 1 << 15


def advise(design: Design, workload: Workload, goal: Goal, *, met: bool) -> list[str]:
    """What `run` would say of the tuned design. If it met the goal, only what ails the signals."""
    spacing = design.structure.lines.samples_per_symbol
    if isinstance(workload, Recorded):
        recording = recording_of(workload.x, workload.d, FINEST_BITS, workload.rate, spacing)
    elif met:
        return []
    else:
        lags = max(design.total_taps, workload.response.shape[1])
        samples = max(_FEWEST_SAMPLES, _SAMPLES_A_TAP * lags)
        (trial,) = workload.trials(design, Use.SELECT, 1, min(samples, 1 << 19))
        recording = recording_of(trial.x, trial.d, FINEST_BITS, None, spacing)
    if not (fitter := fitter_for(design, Capture(recording))):
        return []
    changes = [] if met or fitter.obstacle else fitter.advised(diverged=False)
    advice = [change.advice for change in changes]
    advice += fitter.findings(fitter.changed(changes), fitter.design)
    notes = [f"{item.line[0].upper()}{item.line[1:]}" for item in advice]
    limit = None if met or fitter.obstacle else _limit_db(fitter, workload, goal)
    if limit is not None and limit > goal.level_db - 1:
        cause = "Noise, or a response" if goal.metric == "erle" else "A response"
        reason = f"{cause} that reaches past the taps, limits even the best fixed filter to"
        notes.insert(0, f"{reason} {goal.quote(limit)}.")
    return notes


def _limit_db(fitter: BaseFitter, workload: Workload, goal: Goal) -> float | None:
    if goal.metric == "misalignment":
        inside, outside = workload.optimum(fitter.design) or (np.zeros(1), 0.0)
        return ratio_db(outside, np.sum(inside**2) + outside) if outside else None
    return None if job_of(fitter.design).wants_the_rest else -fitter.own_window_db
