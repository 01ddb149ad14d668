"""What the kernel works on."""

from dataclasses import fields
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Structure
from ...signals.scenario import Controls
from . import backoff, control, errors, idle, kalman, level, schedule, steps, tap, updates
from .compiler import Switch, integers

CONTROL = integers(*(each.name for each in fields(Controls)), "turn")
_UPDATE = integers("mu_e", "mu_e_q", "leak_turn")
_STATE = np.dtype(
    [
        ("schedule", schedule.STATE),
        ("level", level.STATE),
        ("kalman", kalman.STATE),
        ("backoff", backoff.STATE),
        ("idle", idle.STATE),
        ("slot", np.int64),
    ]
)


class Flag(IntEnum):
    """Places among the counts of saturations."""

    Y, E, MU_E, WEIGHT = range(4)


class Core(NamedTuple):
    """The rules, and all that outlives a block but the delay lines."""

    tap: tap.Tap
    error: errors.Rule
    step: steps.Rule
    backoff: backoff.Rule
    idle: idle.Rule
    kalman: kalman.Rule | None
    """Like a `Switch`, it is part of the type."""
    filters: Switch
    """Whether the update multiplies a filtered x."""
    floor_shift: int
    update: updates.Rule
    plan: schedule.Plan
    inputs: int
    taps: int
    peak_block: int
    y_shift: int
    sample_max: int
    mu_e_max: int
    state: Any
    weights: Any
    in_flight: Any
    regressors: Any
    """It and `in_flight` are rings, with a slot for each update in the queue and one more.
    `state` has the slot of the next sample's."""


class Block(NamedTuple):
    """A block's inputs and outputs."""

    history: Any
    """x, after what the delay lines held before: at each sample they are a slice of it."""
    filtered: Any
    """The same for what the update multiplies."""
    d: Any
    air: control.Air
    controls: Any
    """One for each sample, or one for all."""
    y: Any
    e: Any
    decision: Any
    lms_step: Any
    protecting: Any
    locked: Any
    saturations: Any
    stops: Any
    snapshots: Any
    """A row takes the weights at each of `stops`."""


def lower(structure: Structure, word: type[np.integer]) -> Core:
    formats, count = structure.formats, len(structure.forward_weights)
    slots = structure.schedule.update_delay + 1
    # Side by side, no two of these rows compete for a place in the processor's cache.
    rows = _aligned_zeros((1 + slots * structure.parts) * count, word).reshape(-1, count)
    return Core(
        tap=tap.lower(structure, word),
        error=errors.lower(structure.error),
        step=steps.lower(structure),
        backoff=backoff.lower(structure),
        idle=idle.lower(structure),
        kalman=kalman.lower(structure),
        filters=bool(structure.lines.path) or None,
        floor_shift=path.floor_shift if (path := structure.lines.path) else 0,
        update=updates.lower(structure, word),
        plan=schedule.lower(structure),
        inputs=structure.lines.inputs,
        taps=structure.lines.taps,
        peak_block=structure.peak_block,
        y_shift=formats.term.fraction - formats.sample.fraction,
        sample_max=formats.sample.max,
        mu_e_max=formats.gain_lms.max,
        state=np.zeros(1, _STATE),
        weights=rows[0],
        in_flight=np.zeros(slots, _UPDATE),
        regressors=rows[1:].reshape(slots, -1),
    )


def _aligned_zeros(count: int, word: type[np.integer]) -> Any:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(count + 16, word)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + count]
