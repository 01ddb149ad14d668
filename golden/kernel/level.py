"""The energy and the peak of the delay lines."""

from typing import Any

import numpy as np

from .arithmetic import magnitude
from .compiler import inlined, integers

STATE = integers("energy", "peak", "block_peak", "block_left")


@inlined
def observe(level: Any, history: Any, inputs: int, taps: int) -> None:
    """`history` starts with the samples that have just left the lines."""
    if level.block_left == 0:
        level.peak, level.block_peak, level.block_left = level.block_peak, 0, taps
    level.block_left -= 1
    for i in range(inputs):
        old, new = np.int64(history[i]), np.int64(history[i + inputs * taps])
        level.energy += new * new - old * old
        level.block_peak = max(level.block_peak, magnitude(new))
    level.peak = max(level.peak, level.block_peak)
