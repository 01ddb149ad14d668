"""A user's own signals, as the stimuli of a power estimate."""

from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ...design import Design
from ...jobs.made_up import Stimuli
from ...signals.coding import Coding
from ...signals.files import Recording, Specs, listed, open_recording
from .estimate import MIN_SAMPLES


def open_signals(
    design: Design, x: Specs, d: str | Path | None, coding: Coding
) -> Recording | None:
    if not x and not d:
        if given := coding.arguments():
            raise InputError(f"{given[0]} describes the files of --x and --d: give those too")
        return None
    if not x or not d:
        raise InputError("--x and --d go together: give both, or neither for built-in stimuli")
    xs = listed(x)
    recording = open_recording(
        xs,
        str(d),
        sample_bits=design.formats.sample.bits,
        coding=coding,
        inputs=design.structure.lines.inputs,
    )
    if recording.samples < MIN_SAMPLES:
        raise InputError(f"{xs[0]} has {recording.samples} samples: power needs {MIN_SAMPLES}")
    return recording


def recorded_stimuli(recording: Recording, limit: int) -> Stimuli:
    blocks, length = [], 0
    for block in recording.blocks():
        blocks.append(block)
        if (length := length + len(block[1])) >= limit:
            break
    x, d = (np.concatenate(signal)[None, :limit] for signal in zip(*blocks, strict=True))
    return Stimuli(", ".join(path.name for path in recording.paths), x, d, recorded=True)
