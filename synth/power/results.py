"""What `power` measures. Figures are per sample, and energies are in pJ."""

from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any

from ...design import Design
from ..netlist.results import Area

PAPER_RATIO = 2.0
"""O'Regan and Heneghan's power in SSSLMS mode over that in LMS mode: "approximately twice"."""


@dataclass(frozen=True)
class Figures:
    toggles: float
    """Changes of a net's settled value from one clock to the next. The clock is not counted."""
    flop_toggles: float
    glitch_toggles: float
    switching: float
    """Charging the pins that each net drives, glitches included."""
    internal: float
    """Inside the cells, glitches included."""
    clock: float
    leakage: float
    glitch: float
    """The part of `switching` and `internal` that glitches cause."""

    @property
    def energy(self) -> float:
        return self.switching + self.internal + self.clock + self.leakage

    @property
    def functional(self) -> float:
        return self.switching + self.internal - self.glitch

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def to_json(self, energy: bool) -> dict[str, Any]:
        kinds = ("switching", "internal", "clock", "leakage", "functional", "glitch")
        return {
            "toggles_per_sample": self.toggles,
            "glitch_toggles_per_sample": self.glitch_toggles if energy else None,
            "energy_pj_per_sample": self.energy if energy else None,
            "energy_pj": {kind: getattr(self, kind) for kind in kinds} if energy else None,
        }


@dataclass(frozen=True)
class Spread:
    """How a figure varies over the stimuli, or over the stretches of a recording."""

    low: float
    high: float
    margin: float
    """Half the width of the 95% confidence interval of the mean."""
    count: int


@dataclass(frozen=True)
class Measurement:
    """The mean over all stimuli, from sample `first` up to sample `end`."""

    first: int
    end: int
    blocks: dict[str, Figures]
    taps: tuple[float, ...]
    """The energy of each tap (in a folded core, each lane)."""
    shared: float
    """The energy of all that belongs to no one tap."""
    toggle_spread: Spread
    energy_spread: Spread

    @property
    def total(self) -> Figures:
        first, *others = self.blocks.values()
        return sum(others, first)

    def to_json(self, energy: bool) -> dict[str, Any]:
        return {
            **self.total.to_json(energy),
            "window": [self.first, self.end],
            "spread": {
                "toggles_per_sample": asdict(self.toggle_spread),
                "energy_pj_per_sample": asdict(self.energy_spread) if energy else None,
            },
            "blocks": {name: block.to_json(energy) for name, block in self.blocks.items()},
        }


@dataclass(frozen=True)
class Timeline:
    """Stretch n runs from sample `edges[n]` to `edges[n + 1]`."""

    edges: tuple[int, ...]
    blocks: dict[str, tuple[Figures, ...]]

    @property
    def total(self) -> tuple[Figures, ...]:
        return tuple(sum(parts[1:], parts[0]) for parts in zip(*self.blocks.values(), strict=True))

    def to_json(self, energy: bool) -> dict[str, Any]:
        return {
            "edges": list(self.edges),
            "toggles_per_sample": [part.toggles for part in self.total],
            "energy_pj_per_sample": [part.energy for part in self.total] if energy else None,
        }


@dataclass(frozen=True)
class Experiment:
    """The paper's: LMS steps up to sample `switch`, and after it SSSLMS (or blend) steps alone."""

    switch: int
    timeline: Timeline
    ssslms: Measurement
    lms: Measurement
    """The same samples, had the core stayed in LMS mode."""

    @property
    def toggle_ratio(self) -> float:
        # On silence a core can be wholly at rest.
        return max(self.ssslms.total.toggles, 1) / max(self.lms.total.toggles, 1)

    @property
    def energy_ratio(self) -> float:
        return self.ssslms.total.energy / self.lms.total.energy


@dataclass(frozen=True)
class PowerResult:
    design: Design
    target: str
    """Either "gates", or an FPGA family, for which there is activity and no energy."""
    workload: str
    recorded: bool
    samples: int
    stimuli: int
    results_checked: int
    """Outputs of the netlist that were compared with the model's. All were equal."""
    area: Area
    nets: int
    flops: int
    voltage: float
    credit: str
    clock_mhz: float
    glitch_share: float
    """The fraction of the headline's clocks on which glitches were simulated."""
    ram_bits_accessed: float
    whole_run: Measurement
    steady_state: Measurement
    """The second half of the run."""
    timeline: Timeline
    experiment: Experiment | None
    misalignment_db: float | None
    """In the steady state, where the channel is known."""
    weights: tuple[float, ...]
    """At the end of the first stimulus."""
    warnings: tuple[str, ...]
    files: dict[str, Path] = field(default_factory=dict)

    @property
    def has_energy(self) -> bool:
        return self.target == "gates"

    @property
    def headline(self) -> Measurement:
        """On the design's own schedule: all of a user's signals, or else the steady state."""
        return self.whole_run if self.recorded else self.steady_state

    @property
    def modes(self) -> dict[str, Measurement]:
        if self.experiment:
            return {"lms": self.experiment.lms, "ssslms": self.experiment.ssslms}
        return {} if self.design.structure.update.proportionate else {"lms": self.steady_state}

    @property
    def sample_rate_mhz(self) -> float:
        return self.clock_mhz / self.design.timing.sample_period

    @property
    def power_mw(self) -> float:
        return self.headline.total.energy * self.sample_rate_mhz / 1000

    @property
    def toggle_rates(self) -> dict[str, float]:
        """The share of clocks on which the mean net and the mean flip-flop change."""
        total, clocks = self.headline.total, self.design.timing.sample_period
        return {
            "nets": total.toggles / clocks / self.nets,
            "registers": total.flop_toggles / clocks / self.flops,
        }

    @property
    def left_out(self) -> tuple[str, ...]:
        rams = [f"RAM macros ({self.area.ram_bits:,} bits)"] if self.area.ram_bits else []
        return ("wires", "the clock tree", "clock gating", *rams)

    def to_json(self) -> dict[str, Any]:
        energy, experiment = self.has_energy, self.experiment
        only_with_energy = {
            "power_mw": self.power_mw,
            "clock_mhz": self.clock_mhz,
            "sample_rate_mhz": self.sample_rate_mhz,
            "energy_ratio": experiment and experiment.energy_ratio,
            "tap_energy_pj_per_sample": list(self.headline.taps),
            "shared_energy_pj_per_sample": self.headline.shared,
            "glitch_share": self.glitch_share,
            "area_um2": self.area.total.area_um2,
            "area": self.area.to_json(),
            "library": {"name": self.area.library, "voltage": self.voltage, "credit": self.credit},
            "left_out": list(self.left_out),
        }
        return {
            "name": self.design.name,
            "target": self.target,
            "workload": self.workload,
            "samples": self.samples,
            "stimuli": self.stimuli,
            "results_checked": self.results_checked,
            **self.headline.to_json(energy),
            "toggle_rates": self.toggle_rates,
            "modes": {name: mode.to_json(energy) for name, mode in self.modes.items()},
            "toggle_ratio": experiment and experiment.toggle_ratio,
            "paper_ratio": PAPER_RATIO,
            **{key: value if energy else None for key, value in only_with_energy.items()},
            "ram_bits_accessed_per_sample": self.ram_bits_accessed,
            "misalignment_db": self.misalignment_db,
            "whole_run": self.whole_run.to_json(energy),
            "steady_state": self.steady_state.to_json(energy),
            "timeline": self.timeline.to_json(energy),
            "experiment": experiment
            and {"switch": experiment.switch, **experiment.timeline.to_json(energy)},
            "warnings": list(self.warnings),
            "files": {role: str(path) for role, path in self.files.items()},
        }
