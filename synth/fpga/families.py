"""The FPGA families: how Yosys maps to each, and what its cells amount to."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .results import FpgaArea, Resources


@dataclass(frozen=True)
class Family:
    target: str
    title: str
    command: str
    weights: Mapping[str, Mapping[str, int]]
    """For each field of `Resources`: patterns of cell types, and what one such cell counts as."""
    models: str
    """Where Yosys keeps the cells' simulation models."""
    packs_before: str | None = None
    """If its packing of DSP blocks must be checked, the step of `command` that follows it."""

    def area(self, cells: Mapping[str, int]) -> FpgaArea:
        totals, sums = {}, {}
        for resource, patterns in self.weights.items():
            found = {
                pattern: sum(n for cell, n in cells.items() if fnmatchcase(cell, pattern))
                for pattern in patterns
            }
            totals[resource] = sum(patterns[pattern] * n for pattern, n in found.items())
            sums[resource] = " + ".join(
                f"{weight} × {pattern}" if weight > 1 else pattern
                for pattern, weight in patterns.items()
                if found[pattern]
            )
        return FpgaArea(self.title, self.command, dict(cells), Resources(**totals), sums)


ECP5 = Family(
    "ecp5",
    "Lattice ECP5",
    "synth_ecp5",
    {
        "lut_equivalents": {"LUT4": 1, "CCU2C": 2},
        # Four LUTs hold the bits, and the write port takes two more.
        "ram_luts": {"TRELLIS_DPR16X4": 6},
        "flip_flops": {"TRELLIS_FF": 1},
        "multipliers": {"MULT18X18D": 1},
        "block_rams": {"DP16KD": 1, "PDPW16KD": 1},
    },
    "lattice/cells_sim_ecp5.v",
)
ICE40 = Family(
    "ice40",
    "Lattice iCE40",
    "synth_ice40 -dsp -device u",
    {
        # An SB_CARRY sits beside a LUT, in the same logic cell.
        "lut_equivalents": {"SB_LUT4": 1},
        "ram_luts": {},
        "flip_flops": {"SB_DFF*": 1},
        "multipliers": {"SB_MAC16": 1},
        "block_rams": {"SB_RAM40_4K*": 1},
    },
    "ice40/cells_sim.v",
    packs_before="map_ram",
)
XILINX = Family(
    "xilinx",
    "AMD 7 series",
    "synth_xilinx -flatten -noiopad -noclkbuf",
    {
        "lut_equivalents": {"LUT[1-6]": 1, "INV": 1},
        "ram_luts": {
            "SRL*": 1,
            "RAM??X1S": 1,
            "RAM??X1D": 2,
            "RAM128X1S": 2,
            "RAM??M": 4,
            "RAM128X1D": 4,
            "RAM256X1S": 4,
        },
        "flip_flops": {"FD*": 1},
        "multipliers": {"DSP48E1": 1},
        "block_rams": {"RAMB18E1": 1, "RAMB36E1": 2},
    },
    "xilinx/cells_sim.v",
)
GOWIN = Family(
    "gowin",
    "Gowin GW2A",
    "synth_gowin -family gw2a -noiopads",
    {
        "lut_equivalents": {"LUT[1-4]": 1, "ALU": 1},
        "ram_luts": {"RAM16S*": 6},
        "flip_flops": {"DFF*": 1},
        "multipliers": {"MULT9X9": 1, "MULT18X18": 1, "MULT36X36": 4},
        "block_rams": {"SP": 1, "SPX9": 1, "SDP*B": 1, "DP*B": 1},
    },
    "gowin/cells_sim.v",
)
FAMILIES = {family.target: family for family in (ECP5, ICE40, XILINX, GOWIN)}
