"""Cores and peers, synthesised once and then routed with each of some placer seeds."""

import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ssslms.design import load_design
from ssslms.hdl.export import to_verilog
from ssslms.synth.fpga.harness import put_in_harness
from ssslms.synth.fpga.nextpnr import run_nextpnr
from ssslms.synth.fpga.parts import find_part
from ssslms.synth.fpga.results import Resources
from ssslms.synth.fpga.route import reported_mhz, route, routing_options
from ssslms.synth.fpga.synthesis import synthesise

PART = find_part("LFE5UM5G-85F")
THREE_SEEDS, ONE_SEED = (1, 2, 3), (1,)
AREA_COLUMNS = ["DSP blocks", "LUT-equivalents", "LUTs as RAM", "flip-flops"]


@dataclass(frozen=True)
class Routed:
    area: Resources
    each_mhz: list[float]

    @property
    def mhz(self):
        return statistics.median(self.each_mhz)

    @property
    def by_seed(self):
        return ", ".join(f"{mhz:.1f}" for mhz in self.each_mhz)

    @property
    def area_cells(self):
        area = self.area
        counts = area.multipliers, area.lut_equivalents, area.ram_luts, area.flip_flops
        return [f"{count:,}" for count in counts]


def design_of(case):
    """From a preset and its keys, as in "tiny taps=1024"."""
    preset, *overrides = case.split()
    return load_design(preset, overrides)


def route_core(case, seeds):
    design, each_mhz = design_of(case), []
    with tempfile.TemporaryDirectory() as scratch:
        area = synthesise(to_verilog(design), design.name, PART.family, Path(scratch))
        for seed in seeds:
            found = route(design, PART, Path(scratch), seed=seed)
            print(f"{case}, seed {seed}: {found.fmax_mhz:.1f} MHz, {found.critical_path}")
            each_mhz.append(found.fmax_mhz)
    return Routed(area.total, each_mhz)


def route_peer(file, clock, seeds):
    """Through the same synthesis, harness and router. Its top module has the name of its file."""
    top, each_mhz = file.stem, []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        area = synthesise(file.read_text(encoding="utf-8"), top, PART.family, folder)
        netlist = put_in_harness(top, PART.family, folder, clock)
        for seed in seeds:
            report = run_nextpnr(PART, netlist, routing_options(seed), cwd=folder)
            each_mhz.append(reported_mhz(report))
            print(f"{top}, seed {seed}: {each_mhz[-1]:.1f} MHz")
    return Routed(area.total, each_mhz)
