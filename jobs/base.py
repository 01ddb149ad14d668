"""All that a command may ask of a job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..common.errors import InputError
from ..design import Design
from ..golden.compiled import CompiledModel
from ..golden.results import Outputs
from ..signals import channels
from ..signals.alignment import Arrivals, find_arrivals
from ..signals.coding import Coding
from ..signals.files import Recording, open_recording
from ..signals.iq import Values, joined
from ..signals.stimuli import PAM5, Reals
from .delays import MAX_DELAY, window_start
from .fit import proposals
from .fit.analysis import Analysis
from .fit.capture import Capture
from .fit.judge import Played
from .fit.proposals import Change
from .made_up import SNR_DB, Stimuli, Trial, TrialMaker, pam, through_channel
from .results import Delay, Panel, Performance, decibels
from .run.playback import Block, Playback
from .run.scores import Scores
from .step_rules import step_behaviour


class Job(ABC):
    """A response here has shape (inputs, length), unless it is said to be the weights'. It is at
    the rate of x, and may be complex if the core is."""

    name: ClassVar[str]
    scores: ClassVar[type[Scores]] = Scores
    wants_the_rest: ClassVar[bool] = False
    """Whether what x does not explain is a large part of d by design."""
    tolerance: ClassVar[float] = 0.12
    """The share by which a fitted core's taps may raise the error of the best fixed filter."""
    rest_counts: ClassVar[float] = 0.0006
    """Beside a wanted signal, an error below this share of it is not worth a change of keys."""
    may_move_window: ClassVar[bool] = True
    """Whether the delay from x to d is there to be found."""
    closes_loop: ClassVar[bool] = False
    """Whether what the core takes in place of d depends on its own y."""
    usual_snr_db: ClassVar[float] = SNR_DB
    unrelated: ClassVar[str] = (
        "x and d seem unrelated: check the files and channels, or record more"
    )

    tables: ClassVar[Mapping[str, str]] = {}
    """The further files that `run` writes, by role."""
    needs_d: ClassVar[bool] = True
    d_may_end_early: ClassVar[bool] = False
    without_true_weights: ClassVar[str]
    """Why `true_weights` gave none, and what to do."""
    quieter_channel: ClassVar[str] = ""
    """Another way out of a channel whose output would clip."""

    def __init__(self, design: Design) -> None:
        self.design, self.step = design, step_behaviour(design)
        self.structure, self.lines = design.structure, design.structure.lines
        self.input_rms = design.steps.input_rms

    # The loop around the core

    def model(self) -> CompiledModel:
        """The core, with all that lies between it and the job's x and d."""
        return CompiledModel(self.design)

    def d_at_the_core(self, x: np.ndarray, d: np.ndarray) -> np.ndarray:
        """The codes that the core takes beside x, from a reset on."""
        return d

    def require_open_loop(self, what: str, way_out: str = "") -> None:
        """For a study that gives the core d itself."""
        return

    def with_true_path(self, playback: Playback, spec: str | Path) -> Playback:
        raise InputError("--true-path needs a design with a secondary_path, such as the preset anc")

    # Made-up signals

    @abstractmethod
    def trial(
        self, rng: np.random.Generator, response: Values, snr_db: float, samples: int
    ) -> Trial:
        """The job's usual signals, over a channel."""

    @abstractmethod
    def built_in_response(self, longest: int, seed: int) -> Values:
        """The channel for designs of up to `longest` taps, where the user names none."""

    @abstractmethod
    def x_rms(self, response: Values) -> float:
        """In a `trial`."""

    @abstractmethod
    def output_rms(self, response: Values) -> float:
        """Of what leaves the channel in a `trial`."""

    @abstractmethod
    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        """What power is measured on. `channel` and `pam_spacing` vary the paper's signals."""

    def demonstration(self, rng: np.random.Generator, weights: Values, samples: int) -> Trial:
        """Signals from which the core, without its delays, should learn these weights."""
        source = pam(min(self.input_rms / float(np.std(PAM5)), 2))
        return through_channel(rng, source, (samples, self.lines), weights)

    def as_weights(self, rng: np.random.Generator, taps: Reals) -> Values:
        """For a complex core, each at a phase of its own."""
        return channels.turned(rng, taps) if self.lines.parts == 2 else taps

    def measured(self, response: Values) -> Values:
        """What the core hears of a channel whose gain was not chosen to suit it."""
        return response

    def scored(self, outputs: Outputs, wanted: Values) -> tuple[Values, Values]:
        """y, and what it is measured against, from what y should be if the core follows d."""
        return joined(outputs.y), wanted

    def true_weights(self, response: Values) -> tuple[Reals, float] | None:
        """The weights that the taps should reach, and the energy of what lies outside them."""
        return None

    # Users' signals

    def open(
        self,
        xs: Sequence[str | Path],
        d: str | Path | None,
        coding: Coding,
        *,
        without_d: bool = False,
    ) -> Recording:
        if not d and self.needs_d and not without_d:
            raise InputError(
                "--x needs --d, unless the core is blind, or x is to be predicted from its past: "
                'job = "enhance"'
            )
        return open_recording(
            [str(x) for x in xs],
            str(d) if d else None,
            sample_bits=self.structure.formats.sample.bits,
            coding=coding,
            inputs=self.lines.inputs,
            short_d=self.d_may_end_early,
            long_d=not self.needs_d,
            parts=self.lines.parts,
            samples_per_symbol=self.lines.samples_per_symbol,
        )

    def playback(
        self, xs: Sequence[str | Path], d: str | Path | None, coding: Coding, train: int | None
    ) -> Playback:
        if train is not None:
            raise InputError(
                "--train needs a design with slicer_levels: use the preset equaliser, or set them"
            )
        recording = self.open(xs, d, coding)
        return Playback(recording, recording.samples, recording.d_samples)

    @abstractmethod
    def d_for(self, rng: np.random.Generator, x: Values, response: Values, snr_db: float) -> Values:
        """The d that goes with a user's x and channel."""

    @contextmanager
    def open_tables(self, paths: Mapping[str, Path]) -> Iterator[Callable[[Block], object]]:
        """Gives the function that adds a block to `tables`."""
        yield lambda block: None

    def verdict(self, performance: Performance) -> tuple[tuple[str, str], ...]:
        """What the core does beside the best fixed filter, each line after its label."""
        best = f"the best has an ERLE of {decibels(performance.best_fixed_erle_db)}"
        return (("fixed filter", best + ", once the drift is out" * bool(performance.drift_ppm)),)

    def unexplained(self, performance: Performance) -> str:
        """What to say if much of d does not come from x."""
        return f'{performance.in_words}. If the rest is the signal that you want, set job = "noise"'

    def panel(self, analysis: Analysis, weights: Values, played: Played) -> Panel | None:
        """The job's own part of the plot, from the final weights and the capture's outputs."""
        return None

    # Fitting

    def needs(self, capture: Capture) -> Iterator[Change]:
        """Changes that are not a matter of score. One with no settings stops the fit."""
        return proposals.sample_rate(capture, self.design)

    @property
    def earliest_lag(self) -> int:
        return -MAX_DELAY

    def find_arrivals(self, x: Values, d: Values) -> Arrivals | None:
        return find_arrivals(x, d[:, None])

    def lags_of(self, arrivals: Arrivals) -> tuple[int, int, int]:
        """The first, last and strongest lag that the taps should try to cover."""
        return *arrivals.span, arrivals.peak

    def placed(self, first: int, spare: int) -> int:
        """The first lag of a window with `spare` more taps than those needed from `first` on."""
        # Responses start sharply and die away slowly. Room in front is not worth a reference delay.
        return max(first - min(spare // 2, 8 + spare // 16), min(first, 0))

    def misplaced(self, analysis: Analysis) -> str:
        """Why the taps should move."""
        needed, start = analysis.needed, window_start(self.design)
        message = (
            f"the path lies at delays of {needed.start:,} to {needed.end - 1:,} samples, and the "
            f"taps cover {start:,} to {start + self.lines.taps - 1:,}"
        )
        early = analysis.arrivals and analysis.arrivals.peak < 0
        return message + " (d comes before x: are they swapped?)" * bool(early)

    def describe(self, delay: Delay) -> str:
        found = f"the path is at {delay.first} to {delay.last} samples, strongest at {delay.peak}"
        if delay.reference_delay:
            return f"{found}; reference_delay = {delay.reference_delay} fits"
        return f"{found}; bulk_delay = {delay.bulk_delay} fits"

    # Tuning

    def stresses(self) -> dict[str, TrialMaker]:
        """Further made-up signals on which a tuned design must stay stable, by name."""
        return {}

    def at_level(self, trial: Trial, gain: float) -> Trial:
        """The signals when x is `gain` times as loud."""
        clean = None if trial.clean is None else trial.clean * gain
        return replace(trial, x=trial.x * gain, d=trial.d * gain, clean=clean)

    def steps_for_gain(self, gain: float) -> tuple[float, float]:
        """Factors on (mu_lms, mu_ssslms) that strain the core as that gain on x would."""
        return self.step.steps_for_gain(gain, weights_shrink=False)

    @abstractmethod
    def spare_first_taps(self, keep: Collection[str]) -> int:
        """How many of the first taps a change of delay can stand in for, leaving keys `keep`."""

    @abstractmethod
    def without_first_taps(self, count: int) -> dict[str, Any]:
        """That change of delay."""
