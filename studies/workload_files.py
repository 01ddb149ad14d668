"""A workload from the files that a user names."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..design import Design
from ..jobs import Job, job_of
from ..jobs.fit.capture import FINEST_BITS, Capture
from ..jobs.fit.choose import NOT_FITTED
from ..jobs.fit.fitter import Fitter
from ..signals import iq
from ..signals.coding import REALS, Coding
from ..signals.files import Specs, listed, recording_of
from .channel_files import read_channel
from .workloads import Channel, Recorded, Workload

# A few clipped peaks do no harm, since y saturates at the same rail.
_LOUDEST_RMS = 0.5


@dataclass(frozen=True)
class WorkloadFiles:
    """`channel` and `x` take one file for each input. `snr_db` is for a d that we make."""

    channel: Specs = None
    x: Specs = None
    d: str | Path | None = None
    coding: Coding = REALS
    snr_db: float | None = None
    seed: int = 0
    baud: float | str | None = None
    """The symbol rate, for a channel that is a Touchstone file."""

    def __post_init__(self) -> None:
        if self.d and not self.x:
            raise InputError("--d needs --x, the input that caused it")
        if (given := self.coding.arguments()) and not self.x:
            raise InputError(f"{given[0]} is for --x and --d: a channel is always given in reals")
        if self.snr_db is not None and self.d:
            raise InputError("--snr is for a d made from --channel: --d has its own noise")
        if self.snr_db is not None and not -20 <= self.snr_db <= 200:
            raise InputError(f"--snr must be from -20 to 200 dB, not {self.snr_db:g}")
        if self.baud is not None and not self.channel:
            raise InputError("--baud goes with a Touchstone file, such as --channel link.s4p")
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}")

    @property
    def makes_signals(self) -> bool:
        """For a command that otherwise takes a recording, or nothing."""
        if self.snr_db is not None and not self.channel:
            raise InputError("--snr goes with --channel")
        return bool(self.channel)

    def noise_db(self, job: Job) -> float:
        return job.usual_snr_db if self.snr_db is None else self.snr_db

    def open(self, design: Design) -> tuple[Workload, tuple[Path, ...]]:
        """The workload, checked against `design`, and the files that were read."""
        job = job_of(design)
        job.require_open_loop("tuning or sweeping on signals")
        channels = listed(self.channel)
        response, paths = read_channel(channels, self.baud, job) if channels else (None, ())
        if self.x:
            recorded, signal_paths = self._read_signals(job, response)
            return recorded, paths + signal_paths
        if response is None:
            raise InputError("name the signals with --x and --d, or a channel with --channel")
        _require_headroom(job.output_rms(response), job.quieter_channel)
        return Channel(response, self.noise_db(job), self.seed), paths

    def _read_signals(
        self, job: Job, response: iq.Values | None
    ) -> tuple[Recorded, tuple[Path, ...]]:
        xs, sample = listed(self.x), job.structure.formats.sample
        makes_d = not self.d and response is not None
        if makes_d and len(xs) != job.lines.inputs:
            raise InputError(f"give one --x for each of the design's {job.lines.inputs} input(s)")
        recording = job.open(xs, self.d, self.coding, without_d=makes_d)
        if not (recording.has_d or makes_d):
            raise InputError("a blind core is tuned or swept against its symbols: add --d")
        known = recording.d_samples
        x, d = (codes[:known].astype(np.float64) * sample.lsb for codes in recording.read())
        x, d = iq.joined_columns(x, job.lines.parts), iq.joined(d)
        if makes_d:
            assert response is not None
            d = job.d_for(np.random.default_rng(self.seed), x, response, self.noise_db(job))
            _require_headroom(float(np.sqrt(np.mean(iq.split(d) ** 2))))
        for name, values in (("x", x), ("d", d)):
            if not values.any():
                raise InputError(f"{name} is silent at {sample.bits} bits")
        clean = None
        if job.wants_the_rest:
            if job.lines.samples_per_symbol > 1:
                raise InputError(NOT_FITTED)
            fitter = Fitter(job.design, Capture(recording_of(x, d, FINEST_BITS, recording.rate)))
            if fitter.obstacle:
                raise InputError(fitter.obstacle.message)
            clean = fitter.analysis.best.output(x - x.mean(0))
        return Recorded(x, d, response, self.seed, clean, recording.rate), recording.paths


def _require_headroom(output_rms: float, other_way: str = "") -> None:
    if output_rms > _LOUDEST_RMS:
        raise InputError(
            f"the channel's output would clip, at an RMS of {output_rms:.3g} of full scale: "
            f"divide the channel by {output_rms / 0.3:.2g}{other_way}"
        )
