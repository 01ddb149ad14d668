"""What the bit-exact model returns."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from ..design.interface import Interface


@dataclass(frozen=True, eq=False)
class Outputs:
    """One code for each sample. In a complex core y, e and `decision` have a row of I and Q."""

    y: NDArray[np.int32]
    e: NDArray[np.int32]
    decision: NDArray[np.int32]
    """The slicer level nearest to y; 0 without a slicer."""
    lms_step: NDArray[np.int32]
    """1 where the mode was LMS, 0 where it was SSSLMS or blend."""
    protecting: NDArray[np.int32]
    """1 where the step before was held down; 0 in a core with no protection."""
    locked: NDArray[np.int32]
    """1 where a blind core counted the eye as open; 0 in any other core."""

    def fields(self, interface: Interface) -> dict[str, NDArray[np.int32]]:
        """What each of the interface's `fields_out` is in each beat."""
        columns = {}
        for field in interface.fields_out:
            codes = getattr(self, field.output)[field.sample :: interface.samples_per_beat]
            columns[field.name] = codes[:, field.part] if codes.ndim > 1 else codes
        return columns


@dataclass
class Saturations:
    """How often each limit was met. The order is that of the core's `saturated` bits."""

    y: int = 0
    e: int = 0
    gain: int = 0
    weight: int = 0
    """Updates that were refused because the weight would have left its range."""

    @property
    def flags(self) -> int:
        return sum(1 << bit for bit, count in enumerate(astuple(self)) if count)
