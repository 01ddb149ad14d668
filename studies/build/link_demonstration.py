"""A receiver on a made-up link, beside floating point."""

import numpy as np

from ...design import Design
from ...jobs import job_of
from ...jobs.run.playback import NO_TRAINING, Playback
from ...signals.files import recording_of
from ..run.study import Study
from .results import LinkDemonstration

_SYMBOLS, _TRAINING, _SNR_DB = 40_000, 20_000, 30


def demonstrate_link(design: Design) -> LinkDemonstration:
    job = job_of(design)
    spacing, slowness = job.lines.samples_per_symbol, job.structure.schedule.update_every
    response, symbols = job.built_in_response(job.lines.taps, 0), _SYMBOLS * min(slowness, 16)
    trial = job.trial(np.random.default_rng(0), response, _SNR_DB, symbols)
    recording = recording_of(trial.x, trial.d, design.formats.sample.bits, None, spacing)
    train = _TRAINING * symbols // _SYMBOLS if job.needs_d else NO_TRAINING
    study = Study(job, Playback(recording, symbols, train))
    study.scores.finished()
    return LinkDemonstration(study.conclude(True, {}), _SNR_DB)
