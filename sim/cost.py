"""Rough running times, by which a simulator is chosen and a hung one is known."""

from ..design import Design


def build_seconds(design: Design, simulator: str) -> float:
    return 0.0 if simulator == "icarus" else 6 + 0.05 * design.timing.lanes


def run_seconds(design: Design, simulator: str, samples: int, clocks: int) -> float:
    """Icarus pays for each tap that a sample moves; Verilator for each tap section, every clock."""
    if simulator == "icarus":
        return 25e-6 * (clocks + samples * design.total_taps * (1 + design.normalise))
    return clocks * (3e-7 + 2e-8 * design.timing.lanes)


def stream_seconds(design: Design, simulator: str, samples: int) -> float:
    return run_seconds(design, simulator, samples, samples * design.timing.clocks_per_sample)


def is_brief(design: Design, clocks: int) -> bool:
    """Whether Verilator is done sooner with unoptimised C++, which runs five times slower."""
    return 4 * run_seconds(design, "verilator", 0, clocks) < 2 + 0.1 * design.timing.lanes


def patience(seconds: float) -> float:
    """How long to wait for a job of about `seconds`, on a machine that may be slow and busy."""
    return 120 + 100 * seconds
