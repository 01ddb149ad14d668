"""When to trust the background weights, and when the foreground ones.

Levels are compared as logarithms, in which 32 is an octave, or 6 dB.
"""

from ...design.formats import Format
from ..arithmetic import magnitude
from .level import Level
from .logarithm import log2

# The trackers `usual` and `floor` move in 1024ths of a logarithm's unit.
FINE = 10
FIRST_USUAL = 160 << FINE
WINS_TO_SAVE = 256
SINGLE_TALK_TO_SETTLE = 2048


class DoubleTalkDetector:
    def __init__(self, sample: Format, regularisation: int) -> None:
        self.protecting = False
        """Whether the foreground weights make the next output."""
        self._far_end_energy = regularisation >> 2
        self._recent = self._background = self._foreground = 0
        self._usual = FIRST_USUAL
        self._floor = 32 * (sample.bits + 4) << FINE
        self._wins = self._single_talk = 0

    @property
    def settled(self) -> bool:
        """Whether there has long been nothing to learn, so that half the step will do."""
        return self._single_talk == SINGLE_TALK_TO_SETTLE

    def detect(self, e_background: int, e_foreground: int, level: Level) -> tuple[bool, bool]:
        """Take in a sample's two errors. Returns whether to save, and whether to restore."""
        self._recent += magnitude(e_background) - (self._recent >> 5)
        self._background += magnitude(e_background) - (self._background >> 8)
        self._foreground += magnitude(e_foreground) - (self._foreground >> 8)
        background, foreground = self._background, self._foreground

        recent = log2(self._recent)
        excess = recent - log2(level.peak) - (self._usual >> FINE)
        above_floor = recent - (self._floor >> FINE)
        self._usual += self._usual_change(excess, level.energy)
        self._floor += -512 if above_floor < 0 else 2

        single_talk = excess < 32
        wins = single_talk and foreground > background + (background >> 2)
        self._single_talk = min(self._single_talk + 1, SINGLE_TALK_TO_SETTLE) if single_talk else 0
        self._wins = self._wins + 1 if wins else 0
        save = self._wins == WINS_TO_SAVE
        restore = background > foreground + (foreground >> 3)
        if save:
            self._wins, self._single_talk, self._foreground = 0, 0, background
        if restore:
            self._background = foreground

        if excess >= 96 and above_floor >= 32:
            self.protecting = True
        elif save or self.settled:
            self.protecting = False
        return save, restore

    def _usual_change(self, excess: int, energy: int) -> int:
        """A large error becomes usual the sooner, the more it looks like a new echo path."""
        if excess < 0:
            return -24
        if self._foreground > 4 * self._background:
            return 64
        if self._foreground > self._background + (self._background >> 1):
            return 6
        return int(energy > self._far_end_energy)
