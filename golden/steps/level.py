"""The energy and the peak of the delay lines."""

import numpy as np

from ...design.structure import Structure
from ..arithmetic import Codes, magnitude


class Level:
    def __init__(self, structure: Structure) -> None:
        self._block, self._entering = structure.peak_block, structure.lines.samples_per_symbol
        self.energy = self.peak = 0
        self._age = self._block_peak = self._earlier_peak = 0

    def observe(self, lines: Codes) -> None:
        self.energy = int(np.sum(lines * lines))
        # The peak over this block and the one before covers the whole line.
        if self._age % self._block == 0:
            self._earlier_peak, self._block_peak = self._block_peak, 0
        self._block_peak = max(self._block_peak, int(magnitude(lines[:, : self._entering]).max()))
        self.peak = max(self._block_peak, self._earlier_peak)
        self._age += 1
