"""When to trust the background weights, and when the foreground ones."""

from typing import Any

from ...design.formats import Format
from .arithmetic import magnitude
from .compiler import inlined, integers
from .logarithm import log2

STATE = integers(
    "protecting", "recent", "background", "foreground", "usual", "floor", "wins", "single_talk"
)


def restart(detector: Any, sample: Format) -> None:
    detector.fill(0)
    detector["usual"], detector["floor"] = 160 * 1024, (sample.bits + 4) * 32 * 1024


@inlined
def settled(detector: Any) -> bool:
    return detector.single_talk >= 2048


@inlined
def _usual_change(detector: Any, excess: int, far_end: bool) -> int:
    if excess < 0:
        return -24
    if detector.foreground > detector.background * 4:
        return 64
    if detector.foreground > detector.background * 3 >> 1:
        return 6
    return int(far_end)


@inlined
def detect(
    detector: Any, e_background: int, e_foreground: int, level: Any, regularisation: int
) -> tuple[bool, bool]:
    """Take in a sample's two errors. Returns whether to save, and whether to restore."""
    detector.recent += magnitude(e_background) - (detector.recent >> 5)
    detector.background += magnitude(e_background) - (detector.background >> 8)
    detector.foreground += magnitude(e_foreground) - (detector.foreground >> 8)

    recent = log2(detector.recent)
    excess = recent - log2(level.peak) - (detector.usual >> 10)
    above_floor = recent - (detector.floor >> 10)
    detector.usual += _usual_change(detector, excess, level.energy > regularisation >> 2)
    detector.floor += 2 if above_floor >= 0 else -512

    if excess < 32:
        detector.single_talk += 1
        wins = detector.foreground > detector.background * 5 >> 2
        detector.wins = detector.wins + 1 if wins else 0
        if settled(detector) or detector.wins == 256:
            detector.protecting = 0
    else:
        detector.single_talk = detector.wins = 0
        if excess >= 96 and above_floor >= 32:
            detector.protecting = 1

    save, restore = detector.wins == 256, detector.background > detector.foreground * 9 >> 3
    if save:
        detector.wins, detector.single_talk, detector.foreground = 0, 0, detector.background
    if restore:
        detector.background = detector.foreground
    return save, restore
