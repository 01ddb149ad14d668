"""The gains of the carrier loop, as shifts."""

from __future__ import annotations

import math
from statistics import fmean
from typing import TYPE_CHECKING

from .receiver import Carrier, LoopGains

if TYPE_CHECKING:
    from .design import Design

_FREQUENCY_GAIN = 1e-4
"""While it tracks, in radians a symbol for each radian of phase error."""
_TRACKING, _ACQUIRING = LoopGains(phase=7, frequency=0), LoopGains(phase=9, frequency=2)
_LEAK_SHIFT = 11


def lower_carrier(design: Design, lag: int) -> Carrier:
    # The phase detector gives the sum of the symbol's sizes on both axes for each radian.
    detector_gain = 2 * fmean(map(abs, design.slicer_codes))
    phase_bits = round(math.log2(math.tau * detector_gain / _FREQUENCY_GAIN))
    return Carrier(phase_bits, _TRACKING, _ACQUIRING, _LEAK_SHIFT, lag)
