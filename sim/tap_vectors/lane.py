"""The vectors of each kind of lane. A few of its slots stand for all."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...design.build import LaneStage
from ...design.structure import Kalman
from ...golden import tap
from ...golden.arithmetic import Codes
from ...golden.steps.emphasis import emphasised
from ...golden.steps.kalman import scaled_regressors
from ...hdl.arrays.lane import RAM_STAGES, port_of
from ...hdl.arrays.sharing import SLICE_STAGES
from ...hdl.updates import scaled
from .writer import Step, Update, Writer, packed

_SLOTS = 4


class LaneWriter(Writer):
    _reading_stage: int = LaneStage.READ_REGRESSOR
    _regressor_stage: int = LaneStage.TERM

    def steps(self) -> list[Step]:
        depth, formats = self._design.timing.taps_per_lane, self._formats
        self._slots = sorted({n * (depth - 1) // (_SLOTS - 1) for n in range(_SLOTS)})
        self._entering = self._s.lines.samples_per_symbol
        steps: list[Step] = []
        weights, line = ([self._zero] * len(self._slots) for _ in range(2))
        regressors: list[Any] = [None] * len(self._slots)
        sample, pending = 0, False
        while len(steps) < 3 * self._clocks:
            replaces = not steps or self._chance(0.2)
            load = replaces and bool(steps) and self._s.weight_access and self._chance(0.7)
            update, lms = Update(self._zero) if load else self._draw_update(), self._chance(0.5)
            shifting, passing = not (replaces and steps), self._pass(sample, not replaces)
            passing[0].inputs |= {"filtering": not replaces, "shifting": shifting, "load": 0}
            passing[0].inputs |= {"restart": replaces and not load, "revert_to_lms": lms}
            passing[0].inputs |= {"mu_e": packed(update.mu_e, formats.gain_lms)}
            passing[0].inputs |= {"adapt": update.adapt, "leak": update.leak}
            passing[0].inputs |= self._draw_scaling(lms)
            before = line
            if not replaces:
                line = self._moved(
                    [self._draw(formats.sample) for _ in range(self._entering)], line
                )
            for n in range(len(self._slots)):
                adding, writing = (
                    passing[n + LaneStage.ADD_UPDATE],
                    passing[n + LaneStage.WRITE_BACK],
                )
                due = replace(update, regressors=regressors[n], adapt=update.adapt and pending)
                weights[n], refused = self._land(weights[n], due)
                if replaces:
                    weights[n], inputs = self._replace(weights[n], load)
                    adding.inputs |= inputs
                adding.outputs["refused"] = bool(refused.any()) and not replaces
                writing.inputs["inject"] = n < self._entering or not steps
                writing.inputs["x_in"] = packed(line[n], formats.sample) * (n < self._entering)
                writing.outputs["weight"] = packed(weights[n], formats.weight)
                if not replaces:
                    operand = self._operand_of(line[n], before[n])
                    term, regressors[n] = self._filter(weights[n], operand, lms)
                    passing[n + LaneStage.TERM].outputs["term"] = term
            if shifting:
                self._shift_regressors(regressors, passing[LaneStage.WRITE_BACK :], flush=replaces)
            steps += [*(self._before_pass(sample, update) if pending else []), *passing]
            sample, pending = sample + (not replaces), not replaces
        return steps

    def _pass(self, sample: int, filtering: bool) -> list[Step]:
        """The clocks of a pass, with the slot that is in each stage."""
        count, places = len(self._slots), {port_of(stage): int(stage) for stage in RAM_STAGES}
        places[port_of(LaneStage.READ_REGRESSOR)] = self._reading_stage
        passing = [Step(sample) for _ in range(count + self._regressor_stage + 1)]
        self._place(passing, places | {"at_regressor": self._regressor_stage})
        for clock, step in enumerate(passing):
            valid = [0 <= clock - stage < count for stage in LaneStage]
            step.inputs["filter_enable"] = any(valid[LaneStage.WRITE_BACK : LaneStage.TERM])
        return passing

    def _place(self, steps: list[Step], stages: dict[str, int]) -> None:
        for clock, step in enumerate(steps):
            for port, stage in stages.items():
                step.inputs[f"{port}_valid"] = 0 <= clock - stage < len(self._slots)
                if step.inputs[f"{port}_valid"]:
                    step.inputs[f"{port}_slot"] = self._slots[clock - stage]

    def _moved(self, entering: list[Any], line: list[Any]) -> list[Any]:
        return [*entering, *line][: len(line)]

    def _draw_scaling(self, lms: bool) -> dict[str, int]:
        """The inputs of a lane's own, which hold for a pass."""
        return {}

    def _operand_of(self, x: Codes, before: Codes) -> Codes:
        return x

    def _before_pass(self, sample: int, update: Update) -> list[Step]:
        """What a lane does with an update before the pass that adds it."""
        return []

    def _shift_regressors(self, regressors: list[Any], heads: list[Step], flush: bool) -> None:
        """After a pass that moves the delay line, whose slots are written at `heads`."""


class TwoLineWriter(LaneWriter):
    def _shift_regressors(self, regressors: list[Any], heads: list[Step], flush: bool) -> None:
        if flush:
            self._line = [self._filter(self._zero, self._zero, lms=True)[1]] * len(regressors)
        entering = [] if flush else [self._draw_second() for _ in range(self._entering)]
        for head, (word, _) in zip(heads, entering, strict=False):
            head.inputs["second_in"] = word
        regressors[:] = self._line = self._moved([own for _, own in entering], self._line)


class SharingWriter(LaneWriter):
    _reading_stage = LaneStage.UPDATE_PRODUCT

    def _pass(self, sample: int, filtering: bool) -> list[Step]:
        passing = super()._pass(sample, filtering)
        for step in passing:
            step.inputs["at_regressor_valid"] &= filtering
        return passing

    def _before_pass(self, sample: int, update: Update) -> list[Step]:
        count, storing = len(self._slots), len(SLICE_STAGES)
        steps = [Step(sample) for _ in range(count + storing + 1)]
        self._place(steps, {port_of(LaneStage.READ_REGRESSOR): 0, "at_regressor": storing})
        steps[0].inputs["mu_e"] = packed(update.mu_e, self._formats.gain_lms)
        for clock, step in enumerate(steps):
            step.inputs["multiplying"] = 0 < clock <= count
            step.inputs["storing_update"] = step.inputs["at_regressor_valid"]
        return steps


class EmphasisedWriter(LaneWriter):
    _regressor_stage = LaneStage.TERM + len(scaled.STAGES)

    def _draw_scaling(self, lms: bool) -> dict[str, int]:
        s, formats = self._s, self._design.formats
        self._emphasis = self._chance(0.5)
        self._octave = int(s.rng.integers(formats.coefficient.bits - 1))
        octaves = self._octave + int(s.rng.integers(s.sample.bits - 1))
        self._shift = octaves - formats.regressor_lms.fraction
        doubled = lms or not s.structure.update.proportionate
        return {
            "emphasis": self._emphasis,
            "epsilon_shift": self._octave + doubled,
            "regressor_shift": octaves,
        }

    def _operand_of(self, x: Codes, before: Codes) -> Codes:
        rule = self._structure.step
        assert isinstance(rule, Kalman)
        return np.asarray(emphasised(rule, x, before, self._emphasis))

    def _filter(self, w: Codes, x: Codes, lms: bool) -> tuple[int, Codes]:
        structure, scale = self._structure, (self._octave, self._shift)
        term = tap.terms(structure, tap.products(structure, w, x))
        lms_step = lms or not structure.update.proportionate
        return term[0], scaled_regressors(structure, w, x, lms_step, *scale)
