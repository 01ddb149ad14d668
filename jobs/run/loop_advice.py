"""What limits a closed loop, and which settings help. Each was tried in that loop."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...design import valid
from ...design.adaptation import why_not_adaptive
from ...design.presets import EXAMPLE_PATH
from ...signals.alignment import find_arrivals
from ...signals.metrics import finite
from ...signals.stimuli import Reals
from ..base import Job
from ..fit import diagnoses, proposals
from ..fit.capture import Capture
from ..fit.proposals import Change, settings_of
from ..panels import spectra
from ..results import Advice, Advised, Level, Panel
from ..step_rules import short_step
from .advice import TRIAL_SAMPLES, Review
from .loop import LoopScores
from .scores import Scores

_WORTH_DB, _ENOUGH_DB, _POOR_DB = 1.0, 30, 10
_MOST_TAPS = 2048
_SHARE_WORTH_A_WORD = 0.01
_SHARE_THAT_GROWS = 0.001


def review_loop(job: Job, scores: Scores) -> Review:
    design, capture = job.design, Capture(scores.playback.recording)
    level = capture.level(design)
    if silence := diagnoses.silence(capture, design.sample_bits):
        return Review(level, (silence,))
    changes = _search(job, scores, level)
    if capture.rate != design.rate:
        changes += proposals.sample_rate(capture, design)
    advice = [*scores.faults(), *_findings(scores, capture), *(each.advice for each in changes)]
    if reason := why_not_adaptive(design):
        advice.insert(0, Advice("adaptation", f"this design cannot adapt, since {reason}", {}))
    advised = None
    if changes and (best := _tried(job, scores, changes)):
        running, frozen, mse = map(finite, (best.erle_db, best.frozen_erle_db, best.mse_db))
        advised = Advised(settings_of(changes), best.playback.samples, running, frozen, mse, None)
    return Review(level, tuple(advice), advised, panel=_spectra(scores, capture))


def _search(job: Job, run: Scores, level: Level) -> list[Change]:
    """One topic after another, each on top of those that helped."""
    changes: list[Change] = []
    best = (run.playback.samples > TRIAL_SAMPLES and _tried(job, run, [])) or run
    for topic in (_level, _range, _taps, _step):
        for change in topic(best, level):
            trial = _tried(job, run, [*changes, change])
            if trial and not trial.diverged and _merit(trial) > _merit(best) + _WORTH_DB:
                changes.append(change)
                best = trial
                break
    return changes


def _merit(scores: Scores) -> float:
    if scores.diverged:
        return -np.inf
    return min(scores.erle_db, scores.frozen_erle_db + _WORTH_DB, _ENOUGH_DB + _WORTH_DB)


def _tried(job: Job, run: Scores, changes: list[Change]) -> Scores | None:
    if not (design := valid(lambda: job.design.replace(**settings_of(changes)))):
        return None
    playback = replace(run.playback, samples=min(run.playback.samples, TRIAL_SAMPLES))
    return job.scores(design, playback).finished()


def _level(scores: Scores, level: Level) -> Iterator[Change]:
    if level.input_rms and not 0.5 < level.input_rms / scores.design.input_rms < 2:
        reason = f"x is at {level.input_rms:g}, far from input_rms = {scores.design.input_rms:g}"
        yield Change("level", reason, {"input_rms": level.input_rms})


def _range(scores: Scores, level: Level) -> Iterator[Change]:
    if scores.model.saturations.weight and not scores.model.saturations.y:
        wider = {"weight_int_bits": scores.design.weight_int_bits + 2}
        yield Change("range", "the weights meet their rails", wider)


def _taps(scores: Scores, level: Level) -> Iterator[Change]:
    if _merit(scores) < _ENOUGH_DB and (taps := 4 * scores.design.taps) <= _MOST_TAPS:
        yield Change("taps", "the noise's path outlasts the taps", {"taps": taps})


def _step(scores: Scores, level: Level) -> Iterator[Change]:
    design = scores.design
    mu, derived = design.steps.mu_lms, design.replace(mu_lms=None).steps.mu_lms
    for smaller in (min(derived, mu / 4), min(derived, mu) / 16):
        yield Change("step", "the step is too large for this loop", {"mu_lms": short_step(smaller)})
    if _merit(scores) < _ENOUGH_DB:
        reason = "a larger step learns this noise sooner"
        reason += ", though a tone may then make the loop howl" * (4 * mu > derived)
        yield Change("step", reason, {"mu_lms": short_step(4 * mu)})


def _findings(scores: Scores, capture: Capture) -> Iterator[Advice]:
    """What no key can mend."""
    lines, true_path = scores.design.structure.lines, scores.playback.true_path
    assert lines.path
    own = np.array(lines.path.response)
    path = own if true_path is None else true_path
    if lines.path.response == EXAMPLE_PATH:
        message = "secondary_path is the preset's made-up one: measure yours, as docs/anc.md shows"
        yield Advice("secondary_path", message, {})
    if path[0] ** 2 > _SHARE_WORTH_A_WORD * (path @ path):
        message = (
            "the secondary path starts at a delay of 0, which no hardware can do, since the core "
            "takes the microphone's sample before it gives y: include the converters' delay"
        )
        yield Advice("latency", message, {})
    if (share := _share_out_of_phase(capture.x[:, 0], own, path)) > _SHARE_THAT_GROWS:
        message = (
            f"the true path is over 90° from secondary_path for {share:.1%} of the filtered x's "
            "power, and those frequencies grow with time: measure the path again, or filter them "
            "out of x"
        )
        yield Advice("phase", message, {})
    if scores.model.saturations.y and not scores.diverged and scores.erle_db < _ENOUGH_DB:
        yield Advice("loudspeaker", "y clips: the loudspeaker needs more gain for this noise", {})
    if scores.erle_db < _POOR_DB and not scores.diverged:
        yield from _too_late(capture, int(np.abs(path).argmax()) + lines.delay)


def _too_late(capture: Capture, y_takes: int) -> Iterator[Advice]:
    arrivals = find_arrivals(capture.x, capture.d[:, None])
    if arrivals and arrivals.peak < y_takes:
        message = (
            f"the noise takes {arrivals.peak} samples from x to the microphone and y takes "
            f"{y_takes}, so only tones can be cancelled: move the reference nearer to the source, "
            "or shorten the converters' delay"
        )
        yield Advice("causality", message, {})


def _share_out_of_phase(x: Reals, own: Reals, true_path: Reals) -> float:
    points = max(len(x), len(own), len(true_path))
    signal, model, truth = (np.fft.rfft(v, points) for v in (x - x.mean(), own, true_path))
    power = np.abs(signal * model) ** 2
    return float(power[(model.conj() * truth).real < 0].sum() / (power.sum() or 1))


def _spectra(scores: Scores, capture: Capture) -> Panel | None:
    assert isinstance(scores, LoopScores)
    before, after = scores.ending * scores.design.formats.sample.lsb
    signals = {"d, before": before, "e, after": after}
    return spectra("Spectra at the microphone, at the end", capture.rate, signals)
