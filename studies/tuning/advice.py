"""Why a goal was out of reach, and which change of design would bring it nearer."""

from functools import partial
from typing import Any

import numpy as np

from ...design import Design
from ...golden.theory import wiener
from ...signals.metrics import ratio_db
from ..workloads import Recorded, Use
from .judge import Judge, Verdict
from .search import Search, valid

_WORTH_DB = 1.0
_WIENER_UP_TO_TAPS = 2048
_WIENER_SAMPLES = 1 << 20


def advise(search: Search, best: Verdict, samples: int) -> list[str]:
    goal, design = search.goal, best.design
    judge = search.judge(Use.SEARCH, samples)
    advice = []
    limit = _limit_db(judge, design)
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
        verdicts = search.verdicts(judge, search.ladder(derived, (1, 1 / 4, 1 / 16)))
        return min((verdict.settled_db for verdict in verdicts if verdict.stable), default=0)

    reached = min(best.settled_db, lowest(design))
    for keys in _remedies(search, design):
        changed = valid(partial(design.replace, **keys))
        if changed and (level := lowest(changed)) < reached - _WORTH_DB:
            options = " ".join(f"--set {key}={str(keys[key]).lower()}" for key in keys)
            advice.append(f"With {options} it reaches {goal.quote(level)}, untuned.")
    return advice


def _limit_db(judge: Judge, design: Design) -> float | None:
    if judge.goal.metric == "misalignment":
        inside, outside = judge.workload.optimum(design) or (np.zeros(1), 0.0)
        return ratio_db(outside, np.sum(inside**2) + outside) if outside else None
    if design.total_taps > _WIENER_UP_TO_TAPS:
        return None
    workload = judge.workload
    # The fit starts at rest, as a recording does and an excerpt of it does not.
    signals = workload if isinstance(workload, Recorded) else judge.trials[0]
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
    response = search.workload.response
    if response is not None and not design.slicer_levels:
        energy = np.cumsum(np.pad(np.sum(response**2, 0), (1, design.taps)))
        first = int(np.argmax(energy[design.taps :] - energy[: -design.taps]))
        remedies.append({"bulk_delay": first + design.reference_delay})
    if isinstance(search.workload, Recorded) and not design.normalise:
        remedies.append({"normalise": True})
    return remedies
