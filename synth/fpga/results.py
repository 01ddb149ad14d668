"""What synthesis and routing found."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...design import Design
from ..netlist.results import Area


@dataclass(frozen=True)
class Resources:
    """Cell counts, grouped so that families compare."""

    lut_equivalents: float
    """Logic LUTs, and those that carry cells occupy."""
    ram_luts: float
    """The LUTs that distributed RAM and shift registers occupy, on top of those."""
    flip_flops: float
    multipliers: float
    """DSP blocks."""
    block_rams: float

    def over(self, count: int) -> "Resources":
        return Resources(**{name: value / count for name, value in asdict(self).items()})


@dataclass(frozen=True)
class FpgaArea:
    family: str
    command: str
    """The Yosys command that gave these figures."""
    cells: dict[str, int]
    total: Resources
    counted_as: dict[str, str]
    """For each field of `Resources`, the sum of cells that it stands for."""


@dataclass(frozen=True)
class Usage:
    used: int
    available: int


@dataclass(frozen=True)
class Fit:
    """The core alone, packed for a part."""

    device: str
    utilisation: dict[str, Usage]


@dataclass(frozen=True)
class CriticalPath:
    start: str
    through: tuple[str, ...]
    end: str
    multiplier_ns: float
    logic_ns: float
    routing_ns: float

    @property
    def delay_ns(self) -> float:
        return self.multiplier_ns + self.logic_ns + self.routing_ns

    def __str__(self) -> str:
        within_one = all(block in self.start and block in self.end for block in self.through)
        blocks = () if within_one else self.through
        listed = f"{', '.join(blocks[:-1])} and {blocks[-1]}" if blocks[1:] else "".join(blocks)
        shares = {"multipliers": self.multiplier_ns, "logic": self.logic_ns}
        spent = [f"{ns:.1f} in {kind}" for kind, ns in shares.items() if ns]
        return (
            f"from {self.start}{f' through {listed}' * bool(blocks)} to {self.end}: "
            f"{self.delay_ns:.1f} ns, of which {', '.join(spent)} and {self.routing_ns:.1f} in "
            "routing"
        )


@dataclass(frozen=True)
class Route:
    fmax_mhz: float
    """With every port registered, and the multipliers' delay counted."""
    sample_rate_hz: float
    critical_path: CriticalPath
    seed: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rate:
    """A sample rate that the user asked for, against the routed core."""

    wanted_hz: float
    clock_mhz: float
    """The slowest clock that carries it."""
    carried: bool
    advice: str | None


@dataclass(frozen=True)
class SynthResult:
    design: Design
    target: str
    area: FpgaArea | Area
    fit: Fit | None = None
    route: Route | None = None
    rate: Rate | None = None
    files: dict[str, Path] = field(default_factory=dict)

    @property
    def cells(self) -> dict[str, int]:
        return self.area.cells if isinstance(self.area, FpgaArea) else self.area.gate_types

    @property
    def multipliers(self) -> int:
        """DSP blocks. A gate netlist has none."""
        return int(self.area.total.multipliers) if isinstance(self.area, FpgaArea) else 0

    @property
    def fmax_mhz(self) -> float | None:
        return self.route.fmax_mhz if self.route else None

    def to_json(self) -> dict[str, Any]:
        area, taps, timing = self.area, self.design.total_taps, self.design.timing
        found: dict[str, Any] = {
            "name": self.design.name,
            "target": self.target,
            "taps": taps,
            "lanes": timing.lanes,
            "clocks_per_sample": timing.clocks_per_sample,
            "samples_per_clock": timing.samples_per_clock,
            "multipliers": self.multipliers,
            "cells": self.cells,
            "fmax_mhz": None,
        }
        if isinstance(area, FpgaArea):
            found |= asdict(area.total)
            found["per_tap"] = asdict(area.total.over(taps))
            found["per_lane"] = asdict(area.total.over(timing.lanes))
            found |= {"counted_as": area.counted_as, "command": area.command}
        else:
            found |= area.to_json()
            found["tap_section"] = asdict(area.per_tap)
            found["per_tap"] = {name: value / taps for name, value in asdict(area.total).items()}
        if self.fit:
            found |= asdict(self.fit)
        if self.route:
            path = self.route.critical_path
            found |= asdict(self.route)
            found["critical_path"] |= {"delay_ns": path.delay_ns, "words": str(path)}
        if self.rate:
            found["rate"] = asdict(self.rate)
        return found | {"files": {kind: str(path) for kind, path in self.files.items()}}
