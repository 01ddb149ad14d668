"""A recording through the compiled model, block by block, with d aligned as the core aligns it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...golden.compiled import CompiledModel
from ...golden.results import Outputs
from ...signals.files import Codes, Recording
from ...signals.scenario import Controls


@dataclass(frozen=True)
class Playback:
    """The first `samples` of a recording. An equaliser trains on the first `train` symbols."""

    recording: Recording
    samples: int
    train: int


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


class DelayLine:
    """Delays successive blocks by `delay` rows, starting from zeros."""

    def __init__(self, delay: int, *row_shape: int) -> None:
        self._waiting = np.zeros((delay, *row_shape), np.int32)

    def __call__(self, block: Codes) -> Codes:
        joined = np.concatenate([self._waiting, block])
        self._waiting = joined[len(block) :]
        return joined[: len(block)]


def filtered(model: CompiledModel, playback: Playback) -> Iterator[Block]:
    delay = model.design.structure.error.delay
    delayed = DelayLine(delay)
    start = 0
    for x, d in playback.recording.blocks():
        x, d = x[: playback.samples - start], d[: playback.samples - start]
        # Symbol k is the reference of sample k + delay.
        symbols = np.arange(start - delay, start - delay + len(d))
        training = symbols < playback.train
        steady = training[0] == training[-1]
        outputs = model.process(x, d, Controls(train=training[0] if steady else training))
        ended = symbols >= playback.recording.d_samples
        wanted = np.where(ended, outputs.decision, delayed(d))
        yield Block(start, x, d, outputs, wanted, (symbols >= 0) & ~ended)
        start += len(d)
        if start == playback.samples:
            return
