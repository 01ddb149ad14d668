"""Designs on a capture of a link, through the bit-exact model."""

from dataclasses import dataclass

import numpy as np

from ....design import Design
from ....golden.compiled import CompiledModel
from ....golden.results import Outputs
from ....signals import iq
from ....signals.ambiguity import Ambiguity, resolve
from ....signals.iq import Values
from ....signals.metrics import ratio_db
from ....signals.scenario import Controls
from ....signals.stimuli import to_codes
from ...run.decisions import UNLOCKED_ERROR_RATE
from ...run.link_scores import slicer_of, symbol_power
from ..capture import Capture

FLOOR = 1e-5
"""An EVM below this power counts as none, so that signals without noise get a sane core."""
_UNLOCKED_DB = 30


@dataclass(frozen=True)
class Score:
    evm_db: float
    locked: bool

    @property
    def cost_db(self) -> float:
        return ratio_db(10 ** (self.evm_db / 10) + FLOOR, 1) + _UNLOCKED_DB * (not self.locked)


@dataclass(frozen=True)
class Outcome:
    compared: Score
    held_out: Score


class Trials:
    """A core trains on the first `train` symbols. Without a d it is scored on its decisions."""

    def __init__(self, capture: Capture, train: int) -> None:
        self.capture, self._train = capture, train
        self.outcomes: dict[Design, Outcome] = {}

    def outputs(self, design: Design) -> Outputs:
        capture, structure = self.capture, design.structure
        x, d = (to_codes(values, structure.formats.sample) for values in (capture.x, capture.d))
        training = np.arange(len(d)) < self._train + structure.error.delay
        return CompiledModel(design).process(x, d, Controls(train=training))

    def outcome(self, design: Design) -> Outcome:
        if design not in self.outcomes:
            outputs, parts = self.outputs(design), (self.capture.compared, self.capture.held_out)
            self.outcomes[design] = Outcome(*(self._score(design, outputs, rows) for rows in parts))
        return self.outcomes[design]

    def _score(self, design: Design, outputs: Outputs, rows: slice) -> Score:
        slicer, lsb = slicer_of(design), design.formats.sample.lsb
        y, decided = (iq.joined(codes[rows] * lsb) for codes in (outputs.y, outputs.decision))
        wanted = self._symbols(design, y, rows) if self.capture.has_d else decided
        known = np.isfinite(wanted)
        if known.sum() < max(len(y) / 4, 1):
            return Score(0, False)
        wrong = np.abs(decided - wanted)[known] > np.diff(slicer.levels).min() * lsb / 2
        locked = wrong.mean() <= UNLOCKED_ERROR_RATE
        if slicer.blind:
            locked &= outputs.locked[rows].all()
        error = np.mean(iq.squares(y - wanted)[known]) + lsb**2 / len(y)
        return Score(ratio_db(error, symbol_power(design)), bool(locked))

    def _symbols(self, design: Design, y: Values, rows: slice) -> Values:
        """What y should be; not a number where that is unknown."""
        d, slicer = self.capture.d, slicer_of(design)
        found = Ambiguity(slicer.delay)
        if slicer.blind:
            d = iq.with_peak(d, max(slicer.symbols))
            found = resolve(y, d, rows.start) or found
        known = found.applied(np.ones(len(d)), len(d)) != 0
        return np.where(known, found.applied(d, len(d)), np.nan)[rows]
