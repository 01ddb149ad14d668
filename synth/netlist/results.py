"""The size of a gate netlist."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Size:
    cells: float
    area_um2: float


@dataclass(frozen=True)
class Area:
    """Standard cells only: no wires, clock tree or RAM macros."""

    library: str
    total: Size
    cell_types: dict[str, int]
    """By the library's names."""
    gate_types: dict[str, int]
    """The same cells by function: NAND2, XOR2, DFF and so on."""
    blocks: dict[str, Size]
    per_tap: Size
    """The mean over the tap sections (in a folded core, the lanes), less all that they share."""
    ram_bits: int
    longest_path_ns: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
