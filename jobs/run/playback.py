"""A recording through the compiled model, block by block, with d aligned as the core aligns it."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...design import Design
from ...golden.compiled import CompiledModel
from ...golden.results import Outputs
from ...signals.files import Codes, Recording
from ...signals.scenario import Controls
from ...signals.stimuli import Reals

NO_TRAINING = -(1 << 20)
"""As `train`: not even on the zeros that first leave the reference delay."""
_STRETCH_SECONDS, _STRETCH_SAMPLES = 0.25, 2048
_FEWEST_STRETCHES, _MOST_STRETCHES = 16, 8192


def stretch_of(samples: int, rate: float | None) -> int:
    """For how long frozen weights are held: longer than a talker stays predictable."""
    usual = max(round(rate * _STRETCH_SECONDS), 256) if rate else _STRETCH_SAMPLES
    fitting = min(usual, max(samples // _FEWEST_STRETCHES, 64))
    return max(fitting, math.ceil(samples / _MOST_STRETCHES))


@dataclass(frozen=True)
class Playback:
    """The first `samples` of a recording. An equaliser trains on the first `train` symbols."""

    recording: Recording
    samples: int
    train: int
    true_path: Reals | None = None
    """What closes the loop of active noise control, if not the design's own secondary path."""
    true_path_file: Path | None = None

    @property
    def stretch(self) -> int:
        return stretch_of(self.samples, self.recording.rate)

    def as_read_by(self, design: Design) -> "Playback":
        """At its width of samples, and its number of them to a symbol."""
        spacing = design.structure.lines.samples_per_symbol
        recording = self.recording.at_bits(design.formats.sample.bits).at_spacing(spacing)
        samples = self.samples * self.recording.samples_per_symbol // spacing
        train = min(self.train, recording.d_samples)
        return replace(self, recording=recording, samples=samples, train=train)


@dataclass(frozen=True, eq=False)
class Block:
    start: int
    x: Codes
    d: Codes
    outputs: Outputs
    wanted: Codes
    """What y should be: d after the reference delay, or the decision once d has ended."""
    known: NDArray[np.bool_]
    """Where `wanted` is a sample of d."""
    frozen_y: Codes
    """y from the weights as they were at the start of each stretch; before those, y itself."""
    frozen_e: Codes


class DelayLine:
    """Delays successive blocks by `delay` rows, starting from zeros."""

    def __init__(self, delay: int, *row_shape: int) -> None:
        self._waiting = np.zeros((delay, *row_shape), np.int32)

    def __call__(self, block: Codes) -> Codes:
        joined = np.concatenate([self._waiting, block])
        self._waiting = joined[len(block) :]
        return joined[: len(block)]


def filtered(
    model: CompiledModel, playback: Playback, frozen_from: int | None = None
) -> Iterator[Block]:
    """From sample `frozen_from` on, a frozen copy of the model runs beside it."""
    delay = model.design.structure.error.delay
    delayed = DelayLine(delay, *[2] * (playback.recording.parts - 1))
    d_samples = playback.recording.d_samples if playback.recording.has_d else -delay
    stretches = range(playback.samples if frozen_from is None else frozen_from, playback.samples)
    pair = _WithFrozenCopy(model, stretches[:: playback.stretch])
    start = 0
    for x, d in playback.recording.blocks():
        x, d = x[: playback.samples - start], d[: playback.samples - start]
        # Symbol k is the reference of sample k + delay.
        symbols = np.arange(start - delay, start - delay + len(d))
        outputs, (frozen_y, frozen_e) = pair.process(start, x, d, symbols < playback.train)
        ended = symbols >= d_samples
        wanted = np.where(ended, outputs.decision.T, delayed(d).T).T
        if model.design.structure.dc_shift is not None:
            # What the blocker takes out of d is not the filter's to claim.
            wanted = np.where(symbols < playback.train, (outputs.y + outputs.e).T, wanted.T).T
        yield Block(start, x, d, outputs, wanted, (symbols >= 0) & ~ended, frozen_y, frozen_e)
        start += len(d)
        if start == playback.samples:
            return


class _WithFrozenCopy:
    """A model, and a copy of it that is taken afresh at each of `stretches` and never adapts."""

    def __init__(self, model: CompiledModel, stretches: range) -> None:
        self._model, self._stretches = model, stretches
        self._copy: CompiledModel | None = None

    def process(
        self, start: int, x: Codes, d: Codes, training: NDArray[np.bool_]
    ) -> tuple[Outputs, Codes]:
        """The model's outputs, and the copy's y and e."""
        stretches, end = self._stretches, start + len(d)
        first = max(-((stretches.start - start) // stretches.step), 0)
        inside = range(stretches.start + first * stretches.step, end, stretches.step)
        pieces, frozen = [], []
        for begin, stop in pairwise(sorted({start, *inside, end})):
            if begin in stretches:
                self._copy = frozen_copy(self._model)
            rows = slice(begin - start, stop - start)
            train = training[rows]
            controls = Controls(train=train[0] if train[0] == train[-1] else train)
            pieces.append(outputs := self._model.process(x[rows], d[rows], controls))
            if self._copy:
                outputs = self._copy.process(x[rows], d[rows], replace(controls, freeze=1))
            frozen.append(np.array([outputs.y, outputs.e]))
        return end_to_end(pieces), frozen[0] if len(frozen) == 1 else np.concatenate(frozen, 1)


def end_to_end(pieces: list[Outputs]) -> Outputs:
    if len(pieces) == 1:
        return pieces[0]
    columns = zip(*(vars(piece).values() for piece in pieces), strict=True)
    return Outputs(*map(np.concatenate, columns))


def frozen_copy(model: CompiledModel) -> CompiledModel:
    design = model.design
    shared = {id(part): part for part in (design, design.structure, design.interface)}
    return copy.deepcopy(model, shared)
