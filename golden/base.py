"""What the plain model and its compiled twin have in common: their interface, not their sums."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..design import Design
from ..signals.scenario import Controls
from .results import Outputs, Saturations


class BitExactModel(ABC):
    """A core, sample by sample. State carries over from one call to the next."""

    _weights: NDArray[np.integer]

    def __init__(self, design: Design) -> None:
        self.design = design
        self.reset()

    def process(self, x: ArrayLike, d: ArrayLike, controls: Controls | None = None) -> Outputs:
        """Filter a block of codes: `x` has shape (n,) or (n, inputs), and `d` shape (n,)."""
        x, d = self._codes("x", x), self._codes("d", d)
        if x.ndim == 1:
            x = x[:, None]
        if d.ndim != 1 or x.shape != (len(d), self.design.inputs):
            raise InputError(
                f"x has shape {x.shape} and d {d.shape}: expected (n, {self.design.inputs}) "
                "and (n,)"
            )
        return self._process(x, d, (controls or Controls()).columns(self.design, len(d)))

    @property
    def weights(self) -> NDArray[np.int64]:
        """The codes of the weights that the next sample will use, input by input."""
        return self._weights.astype(np.int64)

    def read(self, address: int) -> int:
        """One weight's code; 0 past the last tap."""
        return int(self.weights[address]) if 0 <= address < self.design.total_taps else 0

    def load(self, address: int, code: int) -> None:
        """Replace one weight, and drop the updates in flight."""
        weight = self.design.formats.weight
        if not weight.min <= code <= weight.max:
            raise InputError(f"a weight's code is from {weight.min} to {weight.max}, not {code}")
        if 0 <= address < self.design.total_taps:
            self._weights[address] = code
        self._drop_updates()

    def clear_flags(self) -> None:
        self.saturations = Saturations()

    def restart(self) -> None:
        """Start adapting again from the initial weights. The delay lines keep their samples."""
        self._restart_adaptation()
        self._drop_updates()
        self.clear_flags()

    def reset(self) -> None:
        self._clear_delay_lines()
        self.restart()

    def _codes(self, name: str, values: ArrayLike) -> NDArray[np.integer]:
        codes, sample = np.asarray(values), self.design.formats.sample
        if codes.size and not (
            codes.dtype.kind in "iu" and sample.min <= codes.min() and codes.max() <= sample.max
        ):
            raise InputError(f"{name} must hold integer codes from {sample.min} to {sample.max}")
        return codes.astype(np.int32, copy=False)

    @abstractmethod
    def _process(
        self, x: NDArray[np.integer], d: NDArray[np.integer], controls: dict[str, NDArray[np.int64]]
    ) -> Outputs: ...

    @abstractmethod
    def _clear_delay_lines(self) -> None: ...

    @abstractmethod
    def _restart_adaptation(self) -> None: ...

    @abstractmethod
    def _drop_updates(self) -> None: ...
