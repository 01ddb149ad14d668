"""Clock counts of each architecture. The hardware asserts that it meets them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .design import Design

TREE_LEVELS_PER_CLOCK = 2


@dataclass(frozen=True)
class Timing:
    update_delay: int
    """Samples filtered with the old weights after the one that caused an update."""
    latency: int
    """Clocks from accepting a sample to offering its output."""
    clocks_per_sample: int
    reset_clocks: int
    """Clocks for which `s_axis_tready` stays low after the last clock of reset."""
    lanes: int
    """Tap sections in the hardware. Lanes that would hold no tap are left out."""
    taps_per_lane: int


def tree_clocks(terms: int) -> int:
    """The latency of a registered adder tree."""
    return math.ceil(math.ceil(math.log2(terms)) / TREE_LEVELS_PER_CLOCK)


def derive_timing(design: Design) -> Timing:
    taps = design.total_taps
    if design.architecture == "parallel":
        return Timing(0, 3, 1, 2, taps, 1)

    depth = math.ceil(taps / design.lanes) if design.architecture == "folded" else 1
    lanes = math.ceil(taps / depth)
    tree = tree_clocks(lanes)
    error = 3 if design.slicer_levels else 2
    gain = 5 if design.normalise else 2
    if design.architecture == "pipelined":
        error_ready = 3 + tree + error
        return Timing(error_ready + gain + 3, error_ready + 2, 1, 3, lanes, depth)
    error_ready = depth + 9 + tree + error
    return Timing(0, error_ready + 1, error_ready + gain + 1, depth + 6, lanes, depth)
