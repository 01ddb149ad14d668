"""The protection's decisions."""

from typing import Any

from .compiler import inlined
from .constants import Constants
from .scalars import log2

SAVE, RESTORE = 1, 2
SETTLED = 2048


def restart(state: Any, sample_bits: int) -> None:
    state[["protecting", "recent", "adapting", "held", "wins", "calm"]] = 0
    state["usual"], state["floor"] = 160 * 1024, (sample_bits + 4) * 32 * 1024


@inlined
def judge(k: Constants, s: Any, e_adapting: int, e_held: int) -> int:
    """SAVE, RESTORE or 0."""
    size = e_adapting ^ (e_adapting >> 63)
    s.recent += size - (s.recent >> 5)
    s.adapting += size - (s.adapting >> 8)
    s.held += (e_held ^ (e_held >> 63)) - (s.held >> 8)

    level = log2(s.recent)
    excess = level - log2(max(s.block_peak, s.earlier_peak)) - (s.usual >> 10)
    floor = s.floor >> 10
    s.floor += 2 if level >= floor else -512
    if excess < 0:
        s.usual -= 24
    elif s.held > s.adapting * 4:
        s.usual += 64
    elif s.held > s.adapting * 3 >> 1:
        s.usual += 6
    elif s.energy > k.regularisation >> 2:
        s.usual += 1

    if excess < 32:
        s.calm += 1
        s.wins = s.wins + 1 if s.held > s.adapting * 5 >> 2 else 0
        if s.calm >= SETTLED or s.wins == 256:
            s.protecting = 0
    else:
        s.calm = s.wins = 0
        if excess >= 96 and level >= floor + 32:
            s.protecting = 1

    if s.wins == 256:
        s.wins, s.calm, s.held = 0, 0, s.adapting
        return SAVE
    if s.adapting > s.held * 9 >> 3:
        s.adapting = s.held
        return RESTORE
    return 0
