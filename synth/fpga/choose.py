"""The smallest architecture that carries a sample rate, or the fastest that fits a part."""

import math
from contextlib import suppress

from ...common.errors import InputError
from ...design import Design
from .fit import fewest_lanes, fits_hard_blocks, folded, most_lanes, path_limit
from .parts import Part

# What a folded core should reach on the slowest grade. Routing checks it, where a part is named.
_FOLDED_MHZ = {"ecp5": 45.0, "ice40": 25.0}
# The same for a pipelined core. The 5G parts run on a higher voltage.
_PIPELINED_MHZ = {"ecp5": 110.0, "ice40": 35.0}
_PIPELINED_5G_MHZ = 160.0
_MOST_SAMPLES_A_CLOCK = 16
# A folded core on more lanes than this share of its taps is larger than a pipelined one.
_WORTH_FOLDING = 0.5


def for_rate(design: Design, rate_hz: float, part: Part | None) -> Design:
    """Folded on the fewest lanes that keep up, or else pipelined at the fewest samples a clock."""
    clock_mhz = _FOLDED_MHZ[part.family.target if part else "ecp5"]
    lanes = fewest_lanes(design, clock_mhz * 1e6 / rate_hz)
    pipelined = _quick_enough(design, rate_hz, part)
    if pipelined and (lanes is None or lanes > max(_WORTH_FOLDING * design.total_taps, 1)):
        return pipelined
    if lanes is None and design.structure.lines.path:
        raise InputError(f"no core carries {rate_hz:,.0f} samples a second: {path_limit(design)}")
    if lanes is None:
        clocks = folded(design, design.total_taps).timing.clocks_per_sample
        raise InputError(
            f"no core carries {rate_hz:,.0f} samples a second with protect = true, which needs a "
            f"folded one and at least {clocks} clocks a sample: --set protect=false"
        )
    if part and not fits_hard_blocks(folded(design, lanes), part):
        # Routing may find a faster clock than was assumed.
        lanes = most_lanes(design, part, lanes) or lanes
    return folded(design, lanes)


def for_part(design: Design, part: Part) -> Design:
    """With no rate to meet: as it is if that can fit, and otherwise on the most lanes that do."""
    if fits_hard_blocks(design, part):
        return design
    lanes = most_lanes(design, part, design.timing.lanes)
    return folded(design, lanes) if lanes else design


def pipelined_mhz(part: Part | None) -> float:
    if part is None or "5G" in part.name:
        return _PIPELINED_5G_MHZ
    return _PIPELINED_MHZ[part.family.target]


def pipelined_for(design: Design, samples_a_clock: float) -> Design:
    """At the fewest samples a clock, of at least so many, that the other keys allow.

    Raises `InputError` with the reason if they allow none.
    """
    fewest = max(math.ceil(samples_a_clock), 1)
    if fewest > _MOST_SAMPLES_A_CLOCK:
        raise InputError(f"a core takes at most {_MOST_SAMPLES_A_CLOCK} samples a clock")
    for count in range(fewest, _MOST_SAMPLES_A_CLOCK + 1):
        with suppress(InputError):
            return _pipelined(design, count)
    return _pipelined(design, fewest)


def _quick_enough(design: Design, rate_hz: float, part: Part | None) -> Design | None:
    """Or else the quickest that is allowed and fits, since routing may find a faster clock."""
    needed = math.ceil(rate_hz / 1e6 / pipelined_mhz(part))
    for count in range(min(needed, _MOST_SAMPLES_A_CLOCK), 1, -1):
        with suppress(InputError):
            wide = pipelined_for(design, count)
            if part is None or fits_hard_blocks(wide, part):
                return wide
    with suppress(InputError):
        return _pipelined(design, 1)
    return None


def _pipelined(design: Design, samples_per_clock: int) -> Design:
    return design.replace(architecture="pipelined", lanes=1, samples_per_clock=samples_per_clock)
