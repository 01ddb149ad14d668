"""The signals that a user's channel would give, for the commands that work on a recording."""

from dataclasses import dataclass
from pathlib import Path

from ..common.errors import InputError
from ..design import Design
from ..jobs import job_of
from ..jobs.made_up import Trial
from ..signals.files import Recording, recording_of
from .workload_files import WorkloadFiles
from .workloads import Channel, Use

_FEWEST_SAMPLES, _SAMPLES_A_TAP, _MOST_SAMPLES = 60_000, 128, 1 << 19


@dataclass(frozen=True, eq=False)
class MadeUp:
    trial: Trial
    recording: Recording
    sources: tuple[Path, ...]


def made_up(design: Design, files: WorkloadFiles) -> MadeUp:
    if files.x:
        raise InputError("give --x or --channel, not both: the signals of a channel are made up")
    channel, sources = files.open(design)
    assert isinstance(channel, Channel)
    lines, schedule = job_of(design).lines, design.structure.schedule
    lags = max(lines.total_taps, channel.response.shape[1])
    samples = max(_FEWEST_SAMPLES, _SAMPLES_A_TAP * min(lags, 4 * lines.total_taps), 4 * lags)
    (trial,) = channel.trials(
        design, Use.SEARCH, 1, min(samples * schedule.update_every, _MOST_SAMPLES)
    )
    bits, spacing = design.formats.sample.bits, lines.samples_per_symbol
    return MadeUp(trial, recording_of(trial.x, trial.d, bits, None, spacing), sources)
