"""All that a command may ask of a job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..common.errors import InputError
from ..design import Design
from ..design.structure import Structure
from ..signals.coding import Coding
from ..signals.files import Recording, open_recording
from ..signals.stimuli import PAM5, Reals
from .made_up import Stimuli, Trial, TrialMaker, pam, through_channel
from .run.advice import Adviser
from .run.playback import Block, Playback
from .run.scores import Scores
from .run.statistics import Statistics
from .step_rules import step_behaviour


class Job(ABC):
    """A response here has shape (inputs, length), unless it is said to be the weights'."""

    scores: ClassVar[type[Scores]] = Scores
    statistics: ClassVar[type[Statistics]]
    adviser: ClassVar[type[Adviser]]

    tables: ClassVar[Mapping[str, str]] = {}
    """The further files that `run` writes, by role."""
    d_may_end_early: ClassVar[bool] = False
    without_true_weights: ClassVar[str]
    """Why `true_weights` gave none, and what to do."""
    quieter_channel: ClassVar[str] = ""
    """Another way out of a channel whose output would clip."""

    def __init__(self, design: Design) -> None:
        self.design, self.step = design, step_behaviour(design)
        self.structure, self.lines = design.structure, design.structure.lines
        self.input_rms = design.steps.input_rms

    @staticmethod
    @abstractmethod
    def suits(structure: Structure) -> bool: ...

    # Made-up signals

    @abstractmethod
    def trial(
        self, rng: np.random.Generator, response: Reals, snr_db: float, samples: int
    ) -> Trial:
        """The job's usual signals, over a channel."""

    @abstractmethod
    def built_in_response(self, longest: int, seed: int) -> Reals:
        """The channel for designs of up to `longest` taps, where the user names none."""

    @abstractmethod
    def x_rms(self, response: Reals) -> float:
        """In a `trial`."""

    @abstractmethod
    def output_rms(self, response: Reals) -> float:
        """Of what leaves the channel in a `trial`."""

    @abstractmethod
    def power_stimuli(
        self, samples: int, count: int, channel: str | None = None, pam_spacing: float | None = None
    ) -> Stimuli:
        """What power is measured on. `channel` and `pam_spacing` vary the paper's signals."""

    def demonstration(self, rng: np.random.Generator, weights: Reals, samples: int) -> Trial:
        """Signals from which the core, without its delays, should learn these weights."""
        source = pam(min(self.input_rms / float(np.std(PAM5)), 2))
        return through_channel(rng, source, (samples, self.lines.inputs), weights)

    def true_weights(self, response: Reals) -> tuple[Reals, float] | None:
        """The weights that the taps should reach, and the energy of what lies outside them."""
        return None

    # Users' signals

    def open(self, xs: Sequence[str | Path], d: str | Path, coding: Coding) -> Recording:
        return open_recording(
            [str(x) for x in xs],
            str(d),
            sample_bits=self.structure.formats.sample.bits,
            coding=coding,
            inputs=self.lines.inputs,
            short_d=self.d_may_end_early,
        )

    def playback(
        self, xs: Sequence[str | Path], d: str | Path, coding: Coding, train: int | None
    ) -> Playback:
        if train is not None:
            raise InputError(
                "--train needs a design with slicer_levels: use the preset equaliser, or set them"
            )
        recording = self.open(xs, d, coding)
        return Playback(recording, recording.samples, recording.d_samples)

    @abstractmethod
    def d_for(self, rng: np.random.Generator, x: Reals, response: Reals, snr_db: float) -> Reals:
        """The d that goes with a user's x and channel."""

    @contextmanager
    def open_tables(self, paths: Mapping[str, Path]) -> Iterator[Callable[[Block], object]]:
        """Gives the function that adds a block to `tables`."""
        yield lambda block: None

    # Tuning

    def stresses(self) -> dict[str, TrialMaker]:
        """Further made-up signals on which a tuned design must stay stable, by name."""
        return {}

    @abstractmethod
    def at_level(self, trial: Trial, gain: float) -> Trial:
        """The signals when x is `gain` times as loud."""

    def steps_for_gain(self, gain: float) -> tuple[float, float]:
        """Factors on (mu_lms, mu_ssslms) that strain the core as that gain on x would."""
        return self.step.steps_for_gain(gain, weights_shrink=False)

    @abstractmethod
    def spare_first_taps(self, keep: Collection[str]) -> int:
        """How many of the first taps a change of delay can stand in for, leaving keys `keep`."""

    @abstractmethod
    def without_first_taps(self, count: int) -> dict[str, Any]:
        """That change of delay."""

    def remedies(self, response: Reals) -> list[dict[str, Any]]:
        """Changes of keys to try when a goal is out of reach on this channel."""
        return []
