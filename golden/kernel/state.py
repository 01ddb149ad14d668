"""The records and arrays that the kernel works on."""

from typing import Any, NamedTuple

import numpy as np


def _record(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in " ".join(names).split()])


STATE = _record(
    "age phase leak_age slot",
    "energy block_age block_peak earlier_peak",
    "protecting recent adapting held usual floor wins calm",
)
UPDATE = _record("adapt gain leak")
CONTROL = _record("revert_to_lms freeze train mu_lms mu_ssslms warmup lms_period")


class Memory(NamedTuple):
    """What outlives a block. `regressors` and `updates` are rings of the updates in flight."""

    state: Any
    weights: Any
    held_weights: Any
    regressors: Any
    updates: Any
    levels: Any
    gear_shifts: Any


class Block(NamedTuple):
    """A block's inputs and outputs. A row of `snapshots` takes the weights at each of `stops`."""

    history: Any
    d: Any
    controls: Any
    y: Any
    e: Any
    decision: Any
    lms_step: Any
    protecting: Any
    saturations: Any
    stops: Any
    snapshots: Any
