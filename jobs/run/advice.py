"""What went wrong in a run, and which settings help. None is offered that was not tried."""

from dataclasses import dataclass, replace
from functools import cache

from ...design import Design
from ...design.adaptation import why_not_adaptive
from ...signals.metrics import finite
from .. import job_of
from ..base import Job
from ..fit import diagnoses
from ..fit.base import BaseFitter
from ..fit.capture import Capture
from ..fit.choose import fitter_for
from ..fit.proposals import Change, settings_of
from ..results import Advice, Advised, Delay, Level, Panel, Performance
from .scores import Scores

TRIAL_SAMPLES = 1 << 20


@dataclass(frozen=True)
class Review:
    level: Level
    advice: tuple[Advice, ...]
    advised: Advised | None = None
    delay: Delay | None = None
    performance: Performance | None = None
    panel: Panel | None = None
    carrier_offset: float | None = None


def review(job: Job, scores: Scores) -> Review:
    """Of a run that has ended."""
    design, capture = job.design, Capture(scores.playback.recording)
    level = capture.level(design)
    if silence := diagnoses.silence(capture, design.sample_bits):
        return Review(level, (silence,))
    if not (fitter := fitter_for(design, capture, train=scores.playback.train)):
        return Review(level, tuple(scores.faults()))
    changes = [] if fitter.obstacle else fitter.advised(scores.diverged)
    changes, advised = _confirmed(scores, fitter, changes)
    advice = [*scores.faults(), *(change.advice for change in changes)]
    if reason := why_not_adaptive(design):
        advice.insert(0, Advice("adaptation", f"this design cannot adapt, since {reason}", {}))
    shown = design.replace(**settings_of(need for need in fitter.needs if need.costs))
    advice += fitter.findings(advised.design if advised else design, shown)
    suits = fitter.capture.samples_per_symbol == capture.samples_per_symbol
    return Review(
        level,
        tuple(advice),
        _summary(changes, advised, fitter) if advised else None,
        fitter.delay,
        fitter.performance(design) if suits and not fitter.obstacle else None,
        fitter.panel(scores.weights),
        fitter.carrier_offset,
    )


def _confirmed(
    run: Scores, fitter: BaseFitter, changes: list[Change]
) -> tuple[list[Change], Scores | None]:
    """The changes that hold on the recording itself, of which the capture may be only a part, and
    on which an equaliser may not train throughout. The rest are said without their settings."""
    playback = replace(run.playback, samples=min(run.playback.samples, TRIAL_SAMPLES))

    def tried(changes: list[Change]) -> Scores:
        return played(run.design.replace(**settings_of(changes)))

    @cache
    def played(design: Design) -> Scores:
        if design == run.design and playback == run.playback:
            return run
        return job_of(design).scores(design, playback.as_read_by(design)).finished()

    needed = [need for need in fitter.needs if need.costs]
    if settings_of(changes) != settings_of(needed) and tried(changes).is_worse_than(tried(needed)):
        changes = [c if c in needed else c.without_settings() for c in changes if c in fitter.needs]
    return changes, tried(changes) if settings_of(changes) else None


def _summary(changes: list[Change], scores: Scores, fitter: BaseFitter) -> Advised:
    wanted = not fitter.obstacle and fitter.holds_wanted_signal
    return Advised(
        settings=settings_of(changes),
        samples=scores.playback.samples,
        erle_db=finite(scores.erle_db),
        frozen_erle_db=finite(scores.frozen_erle_db),
        mse_db=finite(scores.mse_db),
        removed_db=fitter.performance(scores.design).removed_db if wanted else None,
    )
