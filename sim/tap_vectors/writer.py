"""What the vectors of a tap and of a lane share: random operands, and the model's answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...design import Format
from ...golden import complex_tap, tap
from ...golden.arithmetic import Codes
from ...hdl.updates.second_line import line_format
from ..scenarios.script import Script

_CLOCKS = 800

Draw = Callable[[Script, Format], Any]


@dataclass
class Step:
    """One clock: the inputs that change before its edge, and the outputs to expect there."""

    sample: int
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Update:
    mu_e: Codes
    regressors: Codes | None = None
    adapt: bool = False
    leak: int = 0
    second: int = 0
    """The word in a second delay line that stands for the regressors."""


def packed(codes: Codes, fixed: Format) -> int:
    """Its parts as one signed word."""
    *low, top = codes.tolist()
    return (top << fixed.bits) + low[0] % (1 << fixed.bits) if low else top


class Writer:
    """Samples, weights and μ·e are arrays of their parts."""

    def __init__(self, script: Script, operand: Draw, weight: Draw) -> None:
        self._s, self._design, self._structure = script, script.design, script.structure
        self._operand, self._weight, self._formats = operand, weight, script.structure.formats
        self._model: Any = complex_tap if script.lines.parts > 1 else tap
        self._preloaded = any(script.structure.forward_weights)
        self._clocks = max(script.scaled(_CLOCKS), 100)
        self._zero = np.zeros(script.lines.parts, np.int64)

    def steps(self) -> list[Step]:
        raise NotImplementedError

    def _draw(self, fixed: Format, draw: Draw | None = None) -> Codes:
        return np.array([(draw or self._operand)(self._s, fixed) for _ in self._zero], np.int64)

    def _chance(self, share: float) -> bool:
        return bool(self._s.rng.random() < share)

    def _draw_update(self) -> Update:
        gain, leak = self._formats.gain_lms, self._structure.schedule.leak
        mu_e, adapt = np.maximum(self._draw(gain), -gain.max), self._chance(0.8)
        turn = int(self._s.rng.choice(leak.turns)) if leak and self._chance(0.3) else 0
        return Update(mu_e, None, adapt, turn)

    def _draw_second(self) -> tuple[int, Codes]:
        """A word for a second delay line, and the regressors that it gives."""
        fixed = line_format(self._structure)
        codes = self._draw(fixed)
        if self._structure.update.uses_signs:
            codes = np.maximum(codes, -fixed.max)
        return packed(codes, fixed), self._filter(self._zero, codes, lms=True)[1]

    def _replace(self, w: Codes, load: bool) -> tuple[Codes, dict[str, int]]:
        """The weight after a load of one part or a restart, and the inputs that bring it."""
        fixed, part = self._formats.weight, int(self._s.rng.integers(len(w)))
        initial, loaded = self._draw(fixed, self._weight), self._draw(fixed, self._weight)[0]
        inputs = {"initial_weight": packed(initial, fixed), "load_weight": loaded}
        if load:
            return np.where(np.arange(len(w)) == part, loaded, w), inputs | {"load": 1 << part}
        return initial * self._preloaded, inputs | {"load": int(self._chance(0.5)) << part}

    def _filter(self, w: Codes, x: Codes, lms: bool) -> tuple[int, Codes]:
        """The term's word, and the regressors."""
        structure = self._structure
        term = tap.terms(structure, self._model.products(structure, w, x))
        return packed(term, self._formats.term), self._model.regressors(structure, w, x, lms)

    def _land(self, w: Codes, update: Update) -> tuple[Codes, Codes]:
        """The new weight, and for each part whether it refused the update."""
        if not update.adapt:
            return w, self._zero
        return self._model.updated(self._structure, w, update.regressors, update.mu_e, update.leak)
