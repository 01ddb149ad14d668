"""What is wrong with a link's signals, which no choice of keys will cure."""

from collections.abc import Iterator

import numpy as np

from ....design import Design
from ....signals.agreement import MOST_SAMPLES_A_SYMBOL
from ....signals.spectral_lines import blind_carrier_offset, samples_a_symbol
from ...results import Advice
from ..capture import Capture
from .proposals import in_words

# In cycles a symbol. docs/radio.md has the measured range.
PULL_IN = 5e-3
_CLOCK_ERROR = 2e-3


def offset_from_x(design: Design, capture: Capture) -> float | None:
    x = capture.first_input(design)
    found = blind_carrier_offset(x) if np.iscomplexobj(x) else None
    return None if found is None else found * capture.samples_per_symbol


def timing(design: Design, capture: Capture) -> Iterator[Advice]:
    if not (seen := samples_a_symbol(capture.first_input(design))):
        return
    whole, way_out = round(seen), "the core has no timing recovery, so resample x"
    slip = abs(seen / whole - 1)
    if whole > MOST_SAMPLES_A_SYMBOL or slip > _CLOCK_ERROR:
        message = f"x seems to have {seen:.4g} samples a symbol: {way_out} to 2"
        yield Advice("timing", message, {})
    elif slip * capture.samples > 1:
        message = f"the sampling clock is {slip * 1e6:.0f} ppm from the symbols', so the main tap"
        yield Advice("timing", f"{message} walks off the end of the filter: {way_out}", {})


def carrier(offset: float | None, capture: Capture) -> Iterator[Advice]:
    if offset and abs(offset) > PULL_IN:
        message = f"the carrier is off by {in_words(offset, capture.rate)}"
        way_out = f"mix x down to within {PULL_IN:g} cycles a symbol, which the loop pulls in"
        yield Advice("carrier", f"{message}: {way_out}", {})
