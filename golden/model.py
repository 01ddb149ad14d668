"""The bit-exact model in plain NumPy: the specification, which docs/arithmetic.md puts in words."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import tap
from .arithmetic import cut, round_half_even, round_half_up
from .base import BitExactModel, Columns, Integers
from .normaliser import Normaliser
from .protection import Protection
from .results import Outputs


@dataclass(frozen=True)
class _Update:
    regressors: tap.Codes
    gain: int
    leak: bool


@dataclass(frozen=True)
class _Filtered:
    terms: tap.Codes
    y: int
    e: int
    decision: int
    y_clipped: bool
    e_clipped: bool


class Model(BitExactModel):
    """Written to be read. `CompiledModel` gives the same codes far sooner."""

    _weights: tap.Codes
    _held_weights: tap.Codes
    _protection: Protection
    _line: tap.Codes
    _normaliser: Normaliser
    _phase: int

    @property
    def protecting(self) -> bool:
        return self._protection.protecting

    def _trace(
        self, x: Integers, d: Integers, stops: Integers, controls: Columns
    ) -> tuple[Outputs, NDArray[np.int64]]:
        outputs = np.zeros((5, len(d)), np.int32)
        weights = np.tile(self.weights, (len(stops), 1))
        for n in range(len(d)):
            control = {name: int(column[n]) for name, column in controls.items()}
            outputs[:, n] = self._sample(x[n], int(d[n]), control)
            weights[stops == n + 1] = self.weights
        return Outputs(*outputs), weights

    def _sample(self, x: Integers, d: int, control: dict[str, int]) -> tuple[int, ...]:
        design = self.design
        self._x_delay.append(x.astype(np.int64))
        self._line = np.column_stack([self._x_delay.popleft(), self._line[:, :-1]])
        self._d_delay.append(d)
        d = self._d_delay.popleft()
        if design.normalise:
            self._normaliser.observe(self._line)
        line = self._line.ravel()

        protecting, settled = self.protecting, self._protection.settled
        shown = adapting = self._filter(self._weights, line, d, control["train"])
        save = restore = False
        if design.protect:
            held = self._filter(self._held_weights, line, d, control["train"])
            shown = held if protecting else adapting
            if not control["freeze"]:
                level = self._normaliser
                save, restore = self._protection.judge(adapting.e, held.e, level.energy, level.peak)
        self.saturations.y += shown.y_clipped
        self.saturations.e += shown.e_clipped

        lms_step = self._is_lms_step(control)
        update = None
        if not control["freeze"]:
            update = _Update(
                tap.regressors(design, self._weights, line, lms_step),
                self._gain(adapting, self._step(lms_step, control, settled), lms_step),
                leak=bool(design.leak) and (self._age + 1) % design.leak_period == 0,
            )
            self._advance_schedule(control)
        if save:
            self._held_weights = self._weights.copy()
        if restore:
            self._weights, update = self._held_weights.copy(), None
        self._in_flight.append(update)
        self._land(self._in_flight.popleft())
        return shown.y, shown.e, shown.decision, lms_step, protecting

    def _filter(self, weights: tap.Codes, line: tap.Codes, d: int, train: int) -> _Filtered:
        design, formats = self.design, self.design.formats
        terms = tap.terms(design, tap.products(design, weights, line))
        total = round_half_up(int(terms.sum()), formats.term.fraction - formats.sample.fraction)
        y = min(max(total, formats.sample.min), formats.sample.max)
        decision = min(design.slicer_codes, key=lambda level: (abs(y - level), -level), default=0)
        difference = (decision if design.slicer_levels and not train else d) - y
        e = min(max(difference, formats.sample.min), formats.sample.max)
        return _Filtered(terms, y, e, decision, y != total, e != difference)

    def _is_lms_step(self, control: dict[str, int]) -> bool:
        return bool(
            self.design.update == "lms"
            or control["revert_to_lms"]
            or self._age < control["warmup"]
            or (control["lms_period"] and self._phase == 0)
        )

    def _advance_schedule(self, control: dict[str, int]) -> None:
        if self._age >= control["warmup"]:
            self._phase = self._phase + 1 if self._phase + 1 < control["lms_period"] else 0
        self._age += 1

    def _step(self, lms_step: bool, control: dict[str, int], settled: bool) -> int:
        gear = sum(self._age >= count for count in self.design.gear_shifts) + settled
        return control["mu_lms" if lms_step else "mu_ssslms"] >> gear

    def _gain(self, filtered: _Filtered, step: int, lms_step: bool) -> int:
        design, e, terms = self.design, filtered.e, filtered.terms
        if design.normalise:
            coefficients = cut(self._weights, design.guard_bits)
            gain = self._normaliser.gain(e, step, lms_step, coefficients, terms)
        else:
            gain = round_half_even(e * step, design.steps.gain_shift)
        limit = design.formats.gain_lms.max
        self.saturations.gain += abs(gain) > limit
        return min(max(gain, -limit), limit)

    def _land(self, update: _Update | None) -> None:
        if update:
            self._weights, refused = tap.updated(
                self.design, self._weights, update.regressors, update.gain, update.leak
            )
            self.saturations.weight += int(refused.sum())

    def _clear_delay_lines(self) -> None:
        design = self.design
        self._x_delay = deque([np.zeros(design.inputs, np.int64)] * design.bulk_delay)
        self._d_delay = deque([0] * design.reference_delay)
        self._line = np.zeros((design.inputs, design.taps), np.int64)
        self._normaliser = Normaliser(design)

    def _restart_adaptation(self) -> None:
        self._weights = np.array(self.design.initial_codes, np.int64)
        self._held_weights = self._weights.copy()
        self._protection = Protection(self.design)
        self._age = 0
        self._phase = 0

    def _drop_updates(self) -> None:
        self._in_flight: deque[_Update | None] = deque([None] * self.design.timing.update_delay)
