"""A wanted sample rate against a routed core."""

import math
import re

from ...common.errors import InputError
from ...design import Design
from .choose import pipelined_for, pipelined_mhz
from .fit import (
    fewest_lanes,
    fits_hard_blocks,
    lanes_option,
    least_multipliers,
    most_lanes,
    path_limit,
)
from .parts import Part
from .results import Rate

_RATE = re.compile(r"([\d.]+(?:e[+-]?\d+)?) *([kmg]?)(hz|sps|s/s)?")
_SHAPE = ("architecture", "lanes", "samples_per_clock")
_SCALES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9}


def parse_rate(rate: float | str) -> float:
    """In hertz, from a number or from text such as "48k" or "44.1 kHz"."""
    match = _RATE.fullmatch(str(rate).strip().lower().replace("_", ""))
    try:
        hertz = float(match[1]) * _SCALES[match[2]] if match else 0
    except ValueError:
        hertz = 0
    if not 0 < hertz < math.inf:
        raise InputError(f"{rate!r} is no sample rate: write it as 48000, 48k, 2.5MHz or 1GS/s")
    return hertz


def check_rate(design: Design, part: Part, fmax_mhz: float, wanted_hz: float) -> Rate:
    clock_mhz, array = wanted_hz * design.timing.sample_period / 1e6, design.build.array
    if clock_mhz <= fmax_mhz:
        return Rate(wanted_hz, clock_mhz, True, None)
    if array.time_shared and (lanes := fewest_lanes(design, fmax_mhz * 1e6 / wanted_hz)):
        advice = _more_lanes(design, part, lanes)
    elif design.structure.lines.path:
        advice = f"No core is that quick: {path_limit(design)}"
    else:
        pipeline_mhz = fmax_mhz if array.overlapped else pipelined_mhz(part)
        advice = _pipeline(design, part, wanted_hz / 1e6 / pipeline_mhz)
    return Rate(wanted_hz, clock_mhz, False, advice)


def _more_lanes(design: Design, part: Part, lanes: int) -> str:
    if most_lanes(design, part, at_most=lanes) == lanes:
        return f"Try {lanes_option(design, lanes)}"
    return f"That takes {lanes} lanes, which do not fit: use fewer taps or a larger part"


def _pipeline(design: Design, part: Part, samples_a_clock: float) -> str:
    seed = "another --seed or " * design.build.array.overlapped
    try:
        quick = pipelined_for(design, samples_a_clock)
    except InputError as refusal:
        return f"No core with these keys is that quick: {refusal}. Try {seed}a faster part"
    if not fits_hard_blocks(quick, part):
        return (
            f"That takes a core that is {quick.build.array.label}, with "
            f"{least_multipliers(quick):,} multipliers: it needs a larger part, or fewer taps"
        )
    old, new = (each.model_dump(include=set(_SHAPE)) for each in (design, quick))
    return "Try " + " ".join(f"--set {key}={new[key]}" for key in _SHAPE if new[key] != old[key])
