"""Floating-point filters on the signals that the core saw: its own rule, and the usual ones."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...design import Design
from ...design.structure import SignData, SignError, SignSign
from ...golden.compiled import CompiledModel
from ...golden.filtered_x import FilteredXNlms
from ...golden.lms_variants import LmsVariant, Signs
from ...golden.references import Ipnlms, Lms, Nlms
from ...jobs.results import Level, Reals
from ...jobs.run.bins import Bins, Power
from ...jobs.run.playback import DelayLine
from ...jobs.run.scores import Scores
from ...jobs.step_rules import step_behaviour
from ...signals import iq
from ...signals.metrics import finite, ratio_db
from .results import Comparison

_NORMALISED_STEP = 0.45
_SIGNS: dict[type, Signs] = {SignError: "error", SignData: "data", SignSign: "both"}

Filters = Mapping[str, Lms | Nlms | Ipnlms | LmsVariant | FilteredXNlms]


def compare(
    scores: Scores, level: Level, advance: Callable[[float], None]
) -> tuple[tuple[Comparison, ...], dict[str, Reals]]:
    """A row for the core and one for each reference, and the references' error powers."""
    design, playback = scores.design, scores.playback
    lsb = design.formats.sample.lsb
    lines = design.structure.lines
    filters = _in_the_loop(scores, level) if lines.path else _references(design, level)
    errors = {name: Power(playback.samples) for name in filters}
    delayed = DelayLine(lines.delay, lines.columns)
    # An unstable floating-point filter overflows, and then has no figure.
    with np.errstate(over="ignore", invalid="ignore"):
        for block in scores.played(CompiledModel(design)):
            x = iq.joined_columns(delayed(block.x) * lsb, lines.parts)
            d = iq.joined((block.d if lines.path else block.wanted) * lsb)
            for name, reference in filters.items():
                errors[name].add(block.start, iq.split(reference.process(x, d).e) / lsb)
            advance(len(d))

    centred = {name: error.about_mean for name, error in errors.items()}

    def row(name: str, step: float, error: Bins) -> Comparison:
        return Comparison(
            name,
            step,
            early_erle_db=finite(ratio_db(scores.reference.about_mean.head, error.head)),
            erle_db=finite(scores.against_reference(error.tail)),
            mse_db=finite(ratio_db(max(error.tail, 1), error.quarter / lsb**2)),
        )

    rows = [row("core", design.structure.update.main_step(design.steps), scores.residual)]
    rows += [row(name, filters[name].mu, error) for name, error in centred.items()]
    return tuple(rows), {name: error.means * lsb**2 for name, error in centred.items()}


def _references(design: Design, level: Level) -> Filters:
    structure, lines = design.structure, design.structure.lines
    mu_lms = step_behaviour(design).plain_lms_step(level.input_rms or 1)
    delta, every = _regularisation(design, level), structure.schedule.update_every
    start = structure.given_weights and iq.joined_columns(
        np.array(structure.given_weights), lines.parts
    )
    variant = partial(
        LmsVariant,
        lines.taps,
        is_complex=lines.parts == 2,
        inputs=lines.inputs,
        samples_per_symbol=lines.samples_per_symbol,
        feedback_taps=structure.feedback.taps if structure.feedback else 0,
        carrier=bool(structure.carrier),
        initial_weights=start,
    )
    own = {}
    if (signs := _SIGNS.get(type(structure.update))) or every > 1:
        name = (structure.update.label if signs else "LMS") + f", 1 in {every}" * (every > 1)
        mu = design.steps.mu_lms if signs else mu_lms
        own[name] = variant(mu, signs=signs or "none", update_every=every)
    if lines.columns > lines.inputs or structure.feedback:
        kind = "trained " * bool(structure.blind) + "complex " * (lines.parts == 2)
        normalised = variant(_NORMALISED_STEP, delta=delta)
        return own | {f"{kind}LMS": variant(mu_lms), f"{kind}NLMS": normalised}
    shape: dict[str, Any] = {"inputs": lines.inputs, "initial_weights": start}
    return own | {
        "LMS": Lms(lines.taps, mu_lms, **shape),
        "NLMS": Nlms(lines.taps, _NORMALISED_STEP, delta, **shape),
        "IPNLMS": Ipnlms(lines.taps, _NORMALISED_STEP, delta, **shape),
    }


def _in_the_loop(scores: Scores, level: Level) -> Filters:
    """At the core's own step, if that is a normalised one."""
    design, structure = scores.design, scores.design.structure
    path = structure.lines.path
    assert path
    mu = design.steps.mu_lms if structure.step.follows_level else path.stable_nlms_step(design.rate)
    delta = _regularisation(design, level) * float(np.sum(np.square(path.response)))
    reference = FilteredXNlms(
        design.total_taps, mu, delta, path.response, scores.playback.true_path
    )
    reference.weights[:] = structure.given_weights or 0
    return {"FxNLMS": reference}


def _regularisation(design: Design, level: Level) -> float:
    return (
        design.total_taps
        * design.structure.parts
        * max(level.mean, design.formats.sample.lsb) ** 2
        / 32
    )
