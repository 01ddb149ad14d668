"""Why a goal was out of reach, and which change of design would bring it nearer."""

from functools import partial
from typing import Any

import numpy as np

from ...design import Design
from ...golden.theory import wiener
from ...jobs import job_of
from ...signals.metrics import ratio_db
from ..workloads import Recorded, Use
from .evaluation import Evaluation, Evaluator
from .search import Search, valid

_WORTH_DB = 1.0
_WIENER_UP_TO_TAPS = 2048
_WIENER_SAMPLES = 1 << 20


def advise(search: Search, best: Evaluation, samples: int) -> list[str]:
    goal, design = search.goal, best.design
    evaluator = search.evaluator(Use.SEARCH, samples)
    advice = []
    limit = _limit_db(evaluator, design)
    if limit is not None and limit > goal.level_db - 1:
        cause = "Noise, or a response" if goal.metric == "erle" else "A response"
        advice.append(
            f"{cause} that reaches past the taps, limits even the best fixed filter to "
            f"{goal.quote(limit)}."
        )
        if isinstance(search.workload, Recorded):
            advice.append("`ssslms run` on these signals says which delays the taps should cover.")

    def lowest(candidate: Design) -> float:
        derived = candidate.replace(mu_lms=None, mu_ssslms=None)
        evaluations = search.evaluate_all(evaluator, search.ladder(derived, (1, 1 / 4, 1 / 16)))
        return min(
            (evaluation.settled_db for evaluation in evaluations if evaluation.stable), default=0
        )

    reached = min(best.settled_db, lowest(design))
    for keys in _remedies(search, design):
        changed = valid(partial(design.replace, **keys))
        if changed and (level := lowest(changed)) < reached - _WORTH_DB:
            options = " ".join(f"--set {key}={str(keys[key]).lower()}" for key in keys)
            advice.append(f"With {options} it reaches {goal.quote(level)}, untuned.")
    return advice


def _limit_db(evaluator: Evaluator, design: Design) -> float | None:
    if evaluator.goal.metric == "misalignment":
        inside, outside = evaluator.workload.optimum(design) or (np.zeros(1), 0.0)
        return ratio_db(outside, np.sum(inside**2) + outside) if outside else None
    if design.total_taps > _WIENER_UP_TO_TAPS:
        return None
    workload = evaluator.workload
    # The fit starts at rest, as a recording does and an excerpt of it does not.
    signals = workload if isinstance(workload, Recorded) else evaluator.trials[0]
    count = min(len(signals.d), _WIENER_SAMPLES)
    # A fit on few samples a tap would take some of the noise for signal.
    if count < 8 * design.total_taps:
        return None
    x = np.pad(signals.x[:count], ((design.bulk_delay, 0), (0, 0)))[:count]
    d = np.pad(signals.d[:count], (design.reference_delay, 0))[:count]
    unbiased = wiener(x, d, design.taps).mse * count / (count - design.total_taps)
    return ratio_db(unbiased, float(np.mean(d**2)))


def _remedies(search: Search, design: Design) -> list[dict[str, Any]]:
    remedies: list[dict[str, Any]] = [
        {"taps": 2 * design.taps},
        {"guard_bits": design.guard_bits + 4},
        {"weight_int_bits": design.weight_int_bits + 2, "weight_bits": design.weight_bits + 2},
    ]
    job, response = job_of(design), search.workload.response
    if response is not None:
        remedies += job.remedies(response)
    if isinstance(search.workload, Recorded):
        remedies += job.step.remedies_for_pauses()
    return remedies
