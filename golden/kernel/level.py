"""The energy and the peak of the delay lines."""

from typing import Any

import numpy as np

from .arithmetic import magnitude
from .compiler import inlined, integers

STATE = integers("energy", "peak", "block_peak", "block_left")


@inlined
def observe(level: Any, history: Any, entering: int, held: int, block: int) -> None:
    """`history` starts with the codes that have just left the lines, which hold `held`."""
    if level.block_left == 0:
        level.peak, level.block_peak, level.block_left = level.block_peak, 0, block
    level.block_left -= 1
    for i in range(entering):
        old, new = np.int64(history[i]), np.int64(history[i + held])
        level.energy += new * new - old * old
        level.block_peak = max(level.block_peak, magnitude(new))
    level.peak = max(level.peak, level.block_peak)
