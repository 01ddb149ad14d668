"""The arrays: the taps in hardware, with their delay lines and adder tree."""

from ...design import build as kinds
from ...design.structure import Structure
from .base import Array
from .folded import Folded
from .parallel import Parallel
from .pipelined import Pipelined
from .two_path import TwoPathFolded

_ARRAYS: dict[type[kinds.Array], type[Array]] = {
    kinds.Parallel: Parallel,
    kinds.Pipelined: Pipelined,
    kinds.Folded: Folded,
}


def array_class(structure: Structure, build: kinds.Build) -> type[Array]:
    return TwoPathFolded if structure.step.has_foreground else _ARRAYS[type(build.array)]
