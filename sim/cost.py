"""Rough running times, by which a simulator is chosen and a hung one is known."""

from ..design import Design
from .scenarios.counts import COUNTER_REACH

FURTHEST_COUNT = 10_000_000
_SECONDS_TO_REACH_A_COUNT = {"quick": 20, "normal": 600, "long": 3600}


def build_seconds(design: Design, simulator: str) -> float:
    return 0.0 if simulator == "icarus" else 6 + 0.05 * _sections(design)


def run_seconds(design: Design, simulator: str, samples: int, clocks: int) -> float:
    """Icarus pays for each tap that a sample moves; Verilator for each tap section, every clock."""
    if simulator == "icarus":
        structure = design.structure
        products = structure.weight_count * structure.parts * (1 + structure.step.follows_level)
        return 25e-6 * (clocks + samples * products)
    return clocks * (3e-7 + 2e-8 * _sections(design))


def stream_seconds(design: Design, simulator: str, samples: int) -> float:
    return run_seconds(design, simulator, samples, design.timing.clocks_for(samples))


def _sections(design: Design) -> int:
    """In real tap sections."""
    return design.timing.lanes * design.timing.samples_per_clock * design.structure.parts**2


def reach(design: Design, simulator: str, length: str = "normal", bulk: float = 1) -> int:
    """The most samples that a regression spends to get to a count in the design."""
    affordable = _SECONDS_TO_REACH_A_COUNT[length] / (bulk * stream_seconds(design, simulator, 1))
    return max(COUNTER_REACH[length], min(FURTHEST_COUNT, int(float(f"{affordable:.2g}"))))


def is_brief(design: Design, clocks: int) -> bool:
    """Whether Verilator is done sooner with unoptimised C++, which runs five times slower."""
    return 4 * run_seconds(design, "verilator", 0, clocks) < 2 + 0.1 * _sections(design)


def patience(seconds: float) -> float:
    """How long to wait for a run of about `seconds`, on a machine that may be slow and busy."""
    return 120 + 100 * seconds
