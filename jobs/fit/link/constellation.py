"""The slicer's levels, from the symbols that were sent."""

from collections.abc import Iterator

import numpy as np

from ....design import Design
from ....signals import iq
from ....signals.iq import Values
from ....signals.stimuli import to_codes
from ...run.link_scores import slicer_of
from ..proposals import Change

_MOST_LEVELS = 64
# So many symbols for each point of a grid, and every point has surely been sent.
_SYMBOLS_A_POINT = 30
_OTHER_VALUES = "d holds values that are not among slicer_levels"


def even_levels(count: int) -> list[float]:
    """Those of the presets: ±1/8 and ±3/8 for four."""
    return [(2 * level + 1 - count) / (2 * count) for level in range(count)]


def levels_of(symbols: Values, design: Design, *, trains: bool = True) -> Iterator[Change]:
    """A core that never `trains` on the symbols needs only their shape, and not their scale."""
    sample, levels = design.formats.sample, np.array(slicer_of(design).levels)
    if not trains:
        symbols = iq.with_peak(symbols, levels.max() * sample.lsb)
    codes = to_codes(symbols, sample)
    found = np.unique(codes)
    if _are_near(found, levels) and (trains or _are_near(levels, found)):
        return
    points = len(found) ** design.structure.parts
    if not 1 < len(found) <= _MOST_LEVELS:
        yield Change("slicer_levels", f"{_OTHER_VALUES}: d must be the symbols as they were sent")
    elif len(codes) >= _SYMBOLS_A_POINT * points and len(np.unique(codes, axis=0)) < points:
        yield Change(
            "slicer_levels",
            f"the {len(np.unique(codes, axis=0))} points of d are not a square grid, and the core "
            "slices I and Q apart: it takes QPSK and square QAM, and no 8-PSK, APSK or cross QAM",
        )
    else:
        even = np.array(even_levels(len(found)))
        is_even = not trains and _are_near(found, even * found.max() / even.max())
        chosen = (even if is_even else found * sample.lsb).tolist()
        reason = f"d has {len(found)} levels on an axis" if is_even else _OTHER_VALUES
        yield Change("slicer_levels", reason, {"slicer_levels": chosen})


def _are_near(values: Values, levels: Values) -> bool:
    tolerance = np.diff(levels).min() / 16 if len(levels) > 1 else 0
    return bool(np.abs(values[:, None] - levels).min(1).max() <= tolerance)
