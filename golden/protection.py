"""Protection against double talk: when to trust the adapting weights, and when the held ones.

Levels are compared as logarithms, in which 32 is an octave, or 6 dB.
"""

from ..design import Design
from .normaliser import log2

# The trackers `usual` and `floor` move in 1024ths of a logarithm's unit.
FINE = 10
FIRST_USUAL = 160 << FINE
WINS_TO_SAVE = 256
CALM_TO_SETTLE = 2048


class Protection:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.protecting = False
        """Whether the held weights make the next output."""
        self._recent = self._adapting = self._held = 0
        self._usual = FIRST_USUAL
        self._floor = 32 * (design.sample_bits + 4) << FINE
        self._wins = self._calm = 0

    @property
    def settled(self) -> bool:
        """Whether there has long been nothing to learn, so that half the step will do."""
        return self._calm == CALM_TO_SETTLE

    def judge(self, e_adapting: int, e_held: int, energy: int, peak: int) -> tuple[bool, bool]:
        """Take in a sample's two errors. Returns whether to save, and whether to restore."""
        self._recent += _magnitude(e_adapting) - (self._recent >> 5)
        self._adapting += _magnitude(e_adapting) - (self._adapting >> 8)
        self._held += _magnitude(e_held) - (self._held >> 8)
        adapting, held = self._adapting, self._held

        level = log2(self._recent)
        excess = level - log2(peak) - (self._usual >> FINE)
        above_floor = level - (self._floor >> FINE)
        self._usual += self._usual_change(excess, energy)
        self._floor += -512 if above_floor < 0 else 2

        calm = excess < 32
        self._calm = min(self._calm + 1, CALM_TO_SETTLE) if calm else 0
        self._wins = self._wins + 1 if calm and held > adapting + (adapting >> 2) else 0
        save = self._wins == WINS_TO_SAVE
        restore = adapting > held + (held >> 3)
        if save:
            self._wins, self._calm, self._held = 0, 0, adapting
        if restore:
            self._adapting = held

        if excess >= 96 and above_floor >= 32:
            self.protecting = True
        elif save or self.settled:
            self.protecting = False
        return save, restore

    def _usual_change(self, excess: int, energy: int) -> int:
        """A large error becomes usual the sooner, the more it looks like a new echo path."""
        if excess < 0:
            return -24
        if self._held > 4 * self._adapting:
            return 64
        if self._held > self._adapting + (self._adapting >> 1):
            return 6
        return int(energy > self.design.regularisation_code >> 2)


def _magnitude(code: int) -> int:
    return code if code >= 0 else -code - 1
