"""What `ssslms power` accepts."""

import math

from ...common.errors import InputError
from ...design import Design
from ...jobs.paths import CHANNELS
from .estimate import MAX_SAMPLES, MIN_SAMPLES

TARGETS = ("gates", "ecp5", "ice40", "xilinx", "gowin")


def check_options(
    design: Design,
    samples: int | None,
    channel: str | None,
    pam_spacing: float | None,
    clock_mhz: float,
    target: str,
) -> None:
    if target not in TARGETS:
        raise InputError(f"unknown target {target!r}: choose from {', '.join(TARGETS)}")
    if channel is not None and channel not in CHANNELS:
        raise InputError(f"unknown channel {channel!r}: choose from {', '.join(CHANNELS)}")
    if samples is not None and not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise InputError(f"--samples is from {MIN_SAMPLES} to {MAX_SAMPLES}, not {samples}")
    lsb = design.formats.sample.lsb
    if pam_spacing is not None and not lsb <= pam_spacing <= 0.5:
        raise InputError(
            f"--pam-spacing is a fraction of full scale, from {lsb:g} to 0.5, not {pam_spacing:g}"
        )
    if not (math.isfinite(clock_mhz) and 1e-3 <= clock_mhz <= 1e4):
        raise InputError(f"--clock-mhz is from 0.001 to 10000, not {clock_mhz:g}")
