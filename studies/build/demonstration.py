"""A design learning a sparse channel, beside plain LMS: the picture at the top of its report."""

import numpy as np

from ...design import Design
from ...golden.compiled import CompiledModel
from ...jobs import job_of
from ...jobs.made_up import SNR_DB
from ...signals import channels
from .results import Demonstration

_TRIALS, _POINTS = 8, 200
_SAMPLES_A_TAP, _MOST_SAMPLES = 60, 100_000


def demonstrate(design: Design) -> Demonstration:
    rng, job = np.random.default_rng(0), job_of(design)
    rule = design.structure.update.name.upper()
    sample, lsb = design.formats.sample, design.formats.weight.lsb
    count = min(max(_SAMPLES_A_TAP * design.total_taps, 2 * _POINTS), _MOST_SAMPLES)
    marks = np.linspace(0, count, _POINTS + 1).astype(int)
    response = channels.sparse(rng, design.total_taps)
    # The delays only shift the signals, so they are left out.
    own = design.replace(bulk_delay=0, reference_delay=0)
    designs = {rule: own, "LMS": own.replace(update="lms")}

    distances = {name: np.zeros(len(marks)) for name in designs}
    final = {}
    for _ in range(_TRIALS):
        codes = job.demonstration(rng, response, count).codes(sample)
        for name, each in designs.items():
            weights = CompiledModel(each).trace(*codes, marks)[1] * lsb
            distances[name] += np.sum((weights - response) ** 2, axis=1)
            final[name] = weights[-1]
    scale = _TRIALS * np.sum(response**2)
    curves = {name: 10 * np.log10(total / scale + 1e-12) for name, total in distances.items()}
    return Demonstration(marks, curves, response, final[rule], _TRIALS, SNR_DB)
