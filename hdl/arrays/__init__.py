"""The arrays: the taps in hardware, with their delay lines and adder tree."""

from ...design import build as kinds
from .base import Array
from .emphasised import Emphasised
from .filtered import Filtered
from .folded import Folded
from .linked import Linked
from .parallel import Parallel
from .pipelined import Pipelined
from .sharing import Sharing
from .two_lines import TwoLines
from .wide import Wide

_ARRAYS: dict[type[kinds.Array], type[Array]] = {
    kinds.Parallel: Parallel,
    kinds.Linked: Linked,
    kinds.Pipelined: Pipelined,
    kinds.Wide: Wide,
    kinds.Folded: Folded,
    kinds.Emphasised: Emphasised,
    kinds.Filtered: Filtered,
    kinds.Signed: TwoLines,
    kinds.Sharing: Sharing,
}


def array_class(build: kinds.Build) -> type[Array]:
    return _ARRAYS[type(build.array)]
