"""The vectors of a parallel or pipelined tap."""

from collections import deque
from dataclasses import replace

import numpy as np

from ...design.build import Linked, Pipelined
from ...golden.arithmetic import Codes
from ...hdl.arrays.pipelined import history_slots
from ...hdl.updates.second_line import has_second_line
from .writer import Step, Update, Writer, packed


def _bits(flags: Codes) -> int:
    """A bit for each part, as the bench reads them: two are a signed word."""
    return int(flags[0]) - 2 * int(flags[1:].sum())


class TapWriter(Writer):
    def steps(self) -> list[Step]:
        design, formats, array = self._design, self._formats, self._design.build.array
        piped = array if isinstance(array, Pipelined) else None
        # μ·e, and a second line's regressors, come this many beats ahead of their `adapt`.
        lead = len(piped.update_stages) if piped else 0
        nothing = Update(self._zero)
        queue = deque([nothing] * (design.timing.update_delay // array.samples_per_beat))
        w, held_x, sample, late = self._zero, 0, 0, nothing
        steps = [Step(0, {"restart": 1, "flush": 1})]
        slots, linked = (history_slots(self._structure, design.build), isinstance(array, Linked))
        terms: dict[int, dict[str, int]] = {}
        for clock in range(self._clocks):
            x, lms, advance = self._draw(formats.sample), self._chance(0.5), self._chance(0.85)
            step = Step(sample, {"x_in": packed(x, formats.sample), "revert_to_lms": lms})
            step.inputs |= {"advance": advance, "restart": 0, "load": 0, "flush": 0}
            step.inputs["slot"] = sample % max(slots, 1)
            w, refused = self._land(w, late)
            due, late = late, nothing
            step.outputs = {"weight": packed(w, formats.weight), "x_out": held_x}
            if advance:
                term, regressors = self._filter(w, x, lms)
                latency = len(piped.filter_stages) if piped else 0
                terms[clock + latency] = {"term": term} | self._earlier_terms(step, w)
                queue.append(self._with_regressors(self._draw_update(), regressors))
                step.inputs["second_in"], coming = queue[lead].second, queue[lead]
                if design.build.updates_late:
                    late = queue.popleft()
                else:
                    due = queue.popleft()
                    w, refused = self._land(w, due)
                held_x, sample = step.inputs["x_in"], sample + 1
            elif self._chance(0.3 if piped else 0.8):
                loads = design.build.weight_access and self._chance(0.7)
                w, inputs = self._replace(w, loads)
                step.inputs |= inputs | {"restart": not loads}
                if self._chance(0.2):
                    step.inputs["flush"], held_x = 1, 0
                    if piped:  # the delayed x is still the last sample's regressor
                        queue[-1] = replace(queue[-1], adapt=False)
            mu_e = (coming if piped and advance else due).mu_e
            step.inputs |= {"mu_e": packed(mu_e, formats.gain_lms), "leak": due.leak}
            step.inputs["adapt"] = due.adapt
            written = due.adapt & (refused == 0)
            if linked:
                written |= self._pass_on(step, w, due.adapt)
            step.outputs |= {"taken": _bits(written)} | terms.pop(clock, {})
            steps.append(step)
        return steps

    def _pass_on(self, step: Step, w: Codes, adapts: bool) -> Codes:
        """Gives a linked tap a word to pass on, or reads it. Returns which parts are loaded."""
        inputs, fixed, parts = step.inputs, self._formats.weight, np.arange(len(w))
        loaded = inputs["load"] >> parts & 1 == 1
        passing = np.where(loaded, inputs.get("load_weight", 0), self._draw(fixed, self._weight))
        idle = not (inputs["advance"] or inputs["restart"] or inputs["load"])
        read = np.array([idle and self._chance(0.7) for _ in parts])
        inputs |= {"load_weight": packed(passing, fixed), "read": _bits(read)}
        if not adapts:
            step.outputs["next_weight"] = packed(np.where(read, w, passing), fixed)
        return loaded

    def _with_regressors(self, update: Update, own: Codes) -> Update:
        if not has_second_line(self._structure, self._design.build.array):
            return replace(update, regressors=own)
        second, regressors = self._draw_second()
        return replace(update, regressors=regressors, second=second)

    def _earlier_terms(self, step: Step, w: Codes) -> dict[str, int]:
        """Gives the beat its other samples."""
        terms, sample = {}, self._formats.sample
        for place in range(self._design.timing.samples_per_clock - 1):
            step.inputs[f"earlier_x_in_{place}"] = packed(x := self._draw(sample), sample)
            terms[f"earlier_term_{place}"] = self._filter(w, x, lms=True)[0]
        return terms
