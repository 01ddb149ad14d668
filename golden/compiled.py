"""The compiled twin of `Model`: its state, and the hand-over to the kernel."""

import math

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from . import kernel
from .base import BitExactModel
from .normaliser import log2
from .results import Outputs


class CompiledModel(BitExactModel):
    """Gives the same codes as `Model`, with vector instructions across the taps."""

    def __init__(self, design: Design) -> None:
        self._constants = _constants(design)
        self._state = np.zeros(1, kernel.STATE)
        self._levels = np.array(design.slicer_codes, np.int64)
        self._gear_shifts = np.array(design.gear_shifts, np.int64)
        # Twice as many 32-bit lanes fit a vector register.
        self._word = np.int32 if _widest_word(design) <= 32 else np.int64
        self._sum_word = self._word if design.formats.total.bits <= 32 else np.int64
        slots = design.timing.update_delay + 1
        self._regressors = np.zeros(slots * design.total_taps, self._word)
        self._updates = np.zeros(slots, kernel.UPDATE)
        super().__init__(design)

    def _process(
        self, x: NDArray[np.integer], d: NDArray[np.integer], controls: dict[str, NDArray[np.int64]]
    ) -> Outputs:
        count = len(d)
        # Newest first, so that every sample's delay line is one ascending slice.
        history = np.empty((self.design.inputs, count + self._x_history.shape[1]), self._word)
        history[:, :count] = x.T[:, ::-1]
        history[:, count:] = self._x_history
        self._x_history = history[:, : self._x_history.shape[1]].copy()
        d = np.concatenate([self._d_history, d])
        self._d_history = d[count:].copy()

        steady = all(column.strides == (0,) for column in controls.values())
        table = np.empty(min(count, 1) if steady else count, kernel.CONTROL)
        for name, column in controls.items():
            table[name] = column[: len(table)]
        outputs = np.zeros((5, count), np.int32)
        counts = np.zeros(4, np.int64)
        kernel.run(
            self._constants,
            self._state,
            self._weights,
            self._regressors,
            self._updates,
            self._levels,
            self._gear_shifts,
            history.ravel(),
            d[:count],
            table,
            outputs,
            counts,
            self._sum_word(0),
        )
        for name, number in zip(vars(self.saturations), counts.tolist(), strict=True):
            setattr(self.saturations, name, getattr(self.saturations, name) + number)
        return Outputs(*outputs)

    def _clear_delay_lines(self) -> None:
        design = self.design
        self._x_history = np.zeros((design.inputs, design.bulk_delay + design.taps), self._word)
        self._d_history = np.zeros(design.reference_delay, np.int32)
        self._state.fill(0)

    def _restart_adaptation(self) -> None:
        self._weights = np.array(self.design.initial_codes, self._word)
        self._state[["age", "phase", "leak_age"]] = 0

    def _drop_updates(self) -> None:
        self._updates.fill(0)


def _widest_word(design: Design) -> int:
    formats = design.formats
    update_bits = 2 * design.weight_bits - 1 - formats.update_shift
    blend_bits = design.weight_int_bits + formats.regressor_ssslms.fraction + 4
    return max(
        formats.product.bits,
        2 * design.weight_bits,
        max(update_bits, formats.weight.bits) + 2,
        blend_bits,
    )


def _constants(design: Design) -> NDArray[np.void]:
    formats = design.formats
    blend = design.update == "blend"
    regressor_fraction = formats.regressor_ssslms.fraction + 2 * blend
    coefficient_fraction = formats.coefficient.fraction
    epsilons = math.ldexp(design.total_taps, coefficient_fraction - design.epsilon_shift)
    values = {
        "taps": design.taps,
        "inputs": design.inputs,
        "bulk_delay": design.bulk_delay,
        "lms_only": design.update == "lms",
        "blend": blend,
        "normalise": design.normalise,
        "guard_bits": design.guard_bits,
        "sample_max": formats.sample.max,
        "path_max": formats.gain_lms.max,
        "weight_max": formats.weight.max,
        "term_shift": formats.product.fraction - formats.term.fraction,
        "total_shift": formats.term.fraction - formats.sample.fraction,
        "x_shift": formats.sample.fraction - formats.regressor_lms.fraction,
        "product_shift": formats.product.fraction - regressor_fraction,
        "epsilon_shift": formats.sample.fraction + design.epsilon_shift - regressor_fraction,
        "gain_shift": design.steps.gain_shift,
        "update_shift": formats.update_shift,
        "leak_shift": design.leak_shift,
        "leak_period": design.leak_period,
        "regularisation": design.regularisation_code,
        "epsilons": max(1, int(epsilons)),
        "energy_offset": 64 * formats.sample.fraction,
        "weight_offset": 32 * coefficient_fraction + log2(design.total_taps),
        "floor_offset": 32 * (formats.sample.fraction + formats.term.fraction + 2),
    }
    return np.array([tuple(values.values())], [(name, np.int64) for name in values])
