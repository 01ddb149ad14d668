"""The compiled twin of `Model`: its state, and the hand-over to the kernel."""

import math

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from .base import BitExactModel, Columns, Integers
from .kernel import loop, protection
from .kernel.constants import derive_constants, word_bits
from .kernel.state import CONTROL, STATE, UPDATE, Block, Memory
from .kernel.vectors import LANES
from .results import Outputs

# Copies of this many samples stay in the cache.
_CHUNK = 1 << 15


class CompiledModel(BitExactModel):
    """Gives the same codes as `Model`, with vector instructions across the taps."""

    _x_history: Integers
    _d_history: Integers

    def __init__(self, design: Design) -> None:
        self._constants = derive_constants(design)
        self._word: type[np.integer] = np.int32 if word_bits(design) == 32 else np.int64
        self._sum_word = self._word if design.formats.total.bits <= 32 else np.int64
        padded = math.ceil(design.total_taps / LANES) * LANES
        slots = design.timing.update_delay + 1
        self._memory = Memory(
            np.zeros(1, STATE),
            self._aligned_zeros(1, padded)[0],
            self._aligned_zeros(1, padded)[0],
            self._aligned_zeros(slots, padded),
            np.zeros(slots, UPDATE),
            np.array(design.slicer_codes, np.int64),
            np.array(design.gear_shifts, np.int64),
        )
        self._weights, self._held_weights = (
            interleaved[: design.total_taps].reshape(-1, design.inputs).T
            for interleaved in (self._memory.weights, self._memory.held_weights)
        )
        super().__init__(design)

    @property
    def protecting(self) -> bool:
        return bool(self._memory.state["protecting"][0])

    def _trace(
        self, x: Integers, d: Integers, stops: Integers, controls: Columns
    ) -> tuple[Outputs, NDArray[np.int64]]:
        steady = all(column.strides == (0,) for column in controls.values())
        table = np.empty(min(len(d), 1) if steady else len(d), CONTROL)
        for name, column in controls.items():
            table[name] = column[: len(table)]
        outputs = np.zeros((5, len(d)), np.int32)
        counts = np.zeros(4, np.int64)
        weights = np.zeros((len(stops), self.design.total_taps), np.int64)
        for start in range(0, max(len(d), 1), _CHUNK):
            rows = slice(*stops.searchsorted([start + (start > 0), start + _CHUNK + 1]))
            chunk = slice(start, start + _CHUNK)
            block = Block._make(
                [
                    self._with_history(x[chunk]),
                    self._delayed(d[chunk]),
                    table if steady else table[chunk],
                    *outputs[:, chunk],
                    counts,
                    stops[rows] - start,
                    weights[rows],
                ]
            )
            loop.run(self._constants, self._memory, block, self._sum_word(0))
        for name, number in zip(vars(self.saturations), counts.tolist(), strict=True):
            setattr(self.saturations, name, getattr(self.saturations, name) + number)
        return Outputs(*outputs), weights

    def _with_history(self, x: Integers) -> Integers:
        """Newest first, so that every sample's delay line is one ascending slice."""
        history = np.concatenate([x[::-1], self._x_history], dtype=self._word)
        self._x_history = history[: len(self._x_history)]
        return history.ravel()

    def _delayed(self, d: Integers) -> Integers:
        joined = np.concatenate([self._d_history, d], dtype=np.int32)
        self._d_history = joined[len(d) :]
        return joined[: len(d)]

    def _aligned_zeros(self, rows: int, columns: int) -> Integers:
        """Zeros that start on a cache line, so that no vector straddles two."""
        spare = np.zeros(rows * columns + 16, self._word)
        start = -spare.ctypes.data % 64 // spare.itemsize
        return spare[start : start + rows * columns].reshape(rows, columns)

    def _clear_delay_lines(self) -> None:
        design = self.design
        kept = design.bulk_delay + design.taps + LANES
        self._x_history = np.zeros((kept, design.inputs), self._word)
        self._d_history = np.zeros(design.reference_delay, np.int32)
        self._memory.state.fill(0)

    def _restart_adaptation(self) -> None:
        self._weights.flat[:] = self.design.initial_codes
        self._held_weights[:] = self._weights
        protection.restart(self._memory.state, self.design.sample_bits)
        self._memory.state[["age", "phase", "leak_age"]] = 0

    def _drop_updates(self) -> None:
        self._memory.updates.fill(0)
