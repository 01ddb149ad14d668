"""Floating-point LMS, NLMS and IPNLMS on the signals that the core saw."""

from collections.abc import Callable

import numpy as np

from ...design import Design
from ...golden.compiled import CompiledModel
from ...golden.references import Ipnlms, Lms, Nlms
from ...signals.metrics import finite, ratio_db
from .curve import Curve
from .results import Comparison, Level, Reals
from .scores import Scores
from .stream import DelayLine, filtered

_NORMALISED_STEP = 0.45


def compare(
    scores: Scores, level: Level, advance: Callable[[float], None]
) -> tuple[tuple[Comparison, ...], dict[str, Reals]]:
    """A row for the core and one for each reference, and the references' error powers."""
    design, job = scores.design, scores.job
    lsb = design.formats.sample.lsb
    taps, inputs = design.taps, design.inputs
    plain = Design(taps=taps, inputs=inputs, update="lms", input_rms=level.input_rms or 1)
    mu_lms = (plain if design.normalise else design).steps.mu_lms
    delta = design.total_taps * max(level.mean, lsb) ** 2 / 32
    start = design.initial_weights
    filters: dict[str, Lms | Nlms | Ipnlms] = {
        "LMS": Lms(taps, mu_lms, inputs=inputs, initial_weights=start),
        "NLMS": Nlms(taps, _NORMALISED_STEP, delta, inputs=inputs, initial_weights=start),
        "IPNLMS": Ipnlms(taps, _NORMALISED_STEP, delta, inputs=inputs, initial_weights=start),
    }
    errors = {name: Curve(job.samples) for name in filters}
    delayed = DelayLine(design.bulk_delay, inputs)
    # An unstable floating-point filter overflows, and then has no figure.
    with np.errstate(over="ignore", invalid="ignore"):
        for block in filtered(CompiledModel(design), job):
            x, d = delayed(block.x) * lsb, block.wanted * lsb
            for name, reference in filters.items():
                errors[name].add_squares(block.start, reference.process(x, d).e / lsb)
            advance(len(d))

    def row(name: str, step: float, error: Curve) -> Comparison:
        return Comparison(
            name,
            step,
            early_erle_db=finite(ratio_db(scores.reference.head, error.head)),
            erle_db=finite(ratio_db(scores.reference.tail, max(error.tail, 1))),
            mse_db=finite(ratio_db(max(error.tail, 1), error.quarter / lsb**2)),
        )

    step = design.steps.mu_ssslms if design.update == "blend" else design.steps.mu_lms
    rows = [row("core", step, scores.miss if scores.decisions else scores.error)]
    rows += [row(name, filters[name].mu, error) for name, error in errors.items()]
    return tuple(rows), {name: error.means * lsb**2 for name, error in errors.items()}
