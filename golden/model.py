"""The bit-exact model in plain NumPy: the specification, which docs/arithmetic.md puts in words."""

from collections import deque
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..design import Format
from ..design.structure import SignError
from . import complex_tap, errors, steps, tap
from .arithmetic import Codes, round_half_up
from .base import BitExactModel, Columns, Integers
from .dc_blocker import DcBlocker
from .errors.receiver import Receiver
from .path_filter import FilteredLine
from .results import Outputs
from .schedule import Control, Schedule
from .steps.base import Filtered, Step, by_address
from .updates.signs import stepped


class _Update(NamedTuple):
    regressors: Codes
    mu_e: Codes
    leak_turn: int


class Model(BitExactModel):
    """Written to be read. `CompiledModel` gives the same codes far sooner.

    d, y and e are lists of their parts: one, or I and Q. A delay line is a row for each part of
    each input, newest sample first.
    """

    exact_mu_e: list[Fraction]
    """That of the last sample that adapted, before it was rounded and limited."""

    _lines: Codes
    _stepped_lines: Codes
    _weights: Codes
    _schedule: Schedule
    _step: Step

    @property
    def weights(self) -> Codes:
        feedback = self._receiver.feedback
        return np.append(self._weights, feedback.weights) if feedback else self._weights.copy()

    @property
    def protecting(self) -> bool:
        return self._step.protecting

    def _trace(
        self, x: Integers, d: Integers, stops: Integers, controls: Columns
    ) -> tuple[Outputs, Codes]:
        samples = np.zeros((3, len(d), self._structure.parts), np.int32)
        status = np.zeros((3, len(d)), np.int32)
        weights = np.tile(self.weights, (len(stops), 1))
        for n in range(len(d)):
            control = {name: int(column[n]) for name, column in controls.items()}
            samples[:, n], status[:, n] = self._sample(np.append(x[n], d[n]), control)
            weights[stops == n + 1] = self.weights
        return Outputs(*samples.reshape(3, *d.shape), *status), weights

    def _sample(self, codes: Integers, control: Control) -> tuple[Any, Any]:
        structure, mu_lms = self._structure, self._schedule.mu(control, lms_step=True)
        d = self._enter(codes.astype(np.int64), mu_lms)
        x, update_x = self._operands(control)
        terms = tap.terms(structure, self._taps.products(structure, self._weights, x))
        y = self._output(terms)
        e, decision = self._error(y, d, control)
        lms_step = self._schedule.is_lms_step(control)
        status = lms_step, self.protecting, self._receiver.locked

        error, refusals = self._receiver.learn(y, e, d, mu_lms, control)
        filtered, update = Filtered(self._weights, update_x, terms, y[0], error[0]), None
        if not control["freeze"]:
            update = self._update(filtered, error, control, lms_step)
            self._schedule.advance(control)
        self._step.end_sample(filtered)

        self._in_flight.append(update)
        if due := self._in_flight.popleft():
            self._weights, refused = self._taps.updated(structure, self._weights, *due)
            refusals += int(refused.sum())
        self.saturations.weight += refusals
        return (y, e, decision), status

    @property
    def _taps(self) -> Any:
        return complex_tap if self._structure.parts > 1 else tap

    def _enter(self, codes: Codes, mu_lms: int) -> list[int]:
        """Moves x into the delay lines, and returns the d that is due."""
        structure, lines = self._structure, self._structure.lines
        samples = codes[: lines.columns].reshape(lines.samples_per_symbol, -1)
        self._x_delay.append(np.array([self._x_blocker(sample) for sample in samples]))
        self._d_delay.append(self._d_blocker(codes[lines.columns :]).tolist())
        entering = self._x_delay.popleft()[::-1].T
        self._lines = np.hstack([entering, self._lines])[:, : lines.taps]
        if isinstance(structure.update, SignError):
            entering = stepped(structure, entering, mu_lms)
            self._stepped_lines = np.hstack([entering, self._stepped_lines])[:, : lines.taps]
        return self._d_delay.popleft()

    def _operands(self, control: Control) -> tuple[Codes, Codes]:
        """What the weights multiply, and what their update does."""
        if control["turn"]:
            self._step.take_turn(self._lines)
        if self._filtered_line:
            self._step.tap_inputs(self._filtered_line.advance(x := self._lines[0]))
            return x, self._filtered_line.samples
        x = self._step.tap_inputs(self._lines)
        if isinstance(self._structure.update, SignError):
            return x, by_address(self._structure, self._stepped_lines)
        return x, x

    def _output(self, terms: Codes) -> list[int]:
        structure, formats, parts = self._structure, self._structure.formats, self._structure.parts
        dropped = formats.term.fraction - formats.sample.fraction
        totals = [round_half_up(self._step.total(terms[n::parts]), dropped) for n in range(parts)]
        forward = _limited(totals, structure.forward_format)
        y = _limited(unlimited := self._receiver.output(forward), formats.sample)
        self.saturations.y += forward != totals or y != unlimited
        return y

    def _error(self, y: list[int], d: list[int], control: Control) -> tuple[list[int], list[int]]:
        rule = self._structure.error
        outcomes = [
            errors.RULES[type(rule)](rule, *pair, control) for pair in zip(y, d, strict=True)
        ]
        differences, decision = map(list, zip(*outcomes, strict=True))
        e = _limited(differences, self._structure.formats.sample)
        self.saturations.e += e != differences
        return e, decision

    def _update(
        self, filtered: Filtered, error: list[int], control: Control, lms_step: bool
    ) -> _Update:
        mu, limit = self._schedule.mu(control, lms_step), self._structure.formats.gain_lms.max
        self.exact_mu_e = [self._step.mu_e(replace(filtered, e=e), mu, lms_step) for e in error]
        mu_e = [round(part) for part in self.exact_mu_e]
        self.saturations.gain += max(map(abs, mu_e)) > limit
        return _Update(
            self._step.regressors(filtered, lms_step),
            np.array([min(max(part, -limit), limit) for part in mu_e]),
            self._schedule.leak_turn(),
        )

    def _store(self, address: int, code: int) -> None:
        if address < len(self._weights):
            self._weights[address] = code
        elif feedback := self._receiver.feedback:
            feedback.weights.flat[address - len(self._weights)] = code

    def _clear_delay_lines(self) -> None:
        structure, lines = self._structure, self._structure.lines
        rows = lines.inputs * lines.parts
        self._x_blocker, self._d_blocker = DcBlocker(structure), DcBlocker(structure)
        self._x_delay = deque([np.zeros((lines.samples_per_symbol, rows), np.int64)] * lines.delay)
        self._d_delay = deque([[0] * lines.parts] * structure.error.delay)
        self._lines = self._stepped_lines = np.zeros((rows, lines.taps), np.int64)
        self._filtered_line = FilteredLine(lines.path, structure) if lines.path else None
        self._receiver = Receiver(structure)
        self._step = steps.RULES[type(structure.step)](structure.step, structure)

    def _restart_adaptation(self) -> None:
        self._weights = np.array(self._structure.forward_weights, np.int64)
        self._schedule = Schedule(self._structure)
        self._step.restart()
        self._receiver.restart()

    def _drop_updates(self) -> None:
        delay = self._structure.schedule.update_delay
        self._in_flight: deque[_Update | None] = deque([None] * delay)
        if self._receiver.feedback:
            self._receiver.feedback.drop_updates()


def _limited(value: list[int], fixed: Format) -> list[int]:
    return [min(max(part, fixed.min), fixed.max) for part in value]
