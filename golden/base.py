"""What the plain model and its compiled twin have in common: their interface, not their sums."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..design import Design
from ..signals.scenario import Controls
from .results import Outputs, Saturations

Integers = NDArray[np.integer]
Columns = dict[str, NDArray[np.int64]]


class BitExactModel(ABC):
    """A core, sample by sample. State carries over from one call to the next."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._structure, self._interface = design.structure, design.interface
        self._row = (2,) if design.structure.parts > 1 else ()
        self.reset()

    def process(self, x: ArrayLike, d: ArrayLike, controls: Controls | None = None) -> Outputs:
        """Filter a block of codes, with a row for each symbol.

        A row of `x` has its oldest sample first, then goes by input, and has I before Q. `d` has
        shape (n,), or in a complex core (n, 2).
        """
        return self.trace(x, d, (), controls)[0]

    def trace(
        self, x: ArrayLike, d: ArrayLike, at: ArrayLike, controls: Controls | None = None
    ) -> tuple[Outputs, NDArray[np.int64]]:
        """`process`, and a row of `weights` for each of the sample counts `at`."""
        x, d = self._codes("x", x), self._codes("d", d)
        if x.ndim == 1:
            x = x[:, None]
        columns, row = self._structure.lines.columns, self._row
        if not d.ndim or d.shape[1:] != row or x.shape != (len(d), columns):
            raise InputError(
                f"x has shape {x.shape} and d {d.shape}: expected (n, {columns}) and "
                f"(n,{' 2' * len(row)})"
            )
        stops = np.asarray(at, np.int64)
        if stops.ndim != 1 or (np.diff(np.concatenate([[0], stops, [len(d)]])) < 0).any():
            raise InputError(f"at takes rising sample counts from 0 to {len(d)}")
        columns_of = (controls or Controls()).columns(self._interface, len(d))
        return self._trace(x, d, stops, self._with_turns(columns_of, len(d)))

    @property
    @abstractmethod
    def weights(self) -> NDArray[np.int64]:
        """The codes of the weights that the next sample will use, by address."""

    @property
    @abstractmethod
    def protecting(self) -> bool:
        """Whether the last step was held down, as the next output will say."""

    def read(self, address: int) -> int:
        """One weight's code; 0 past the last tap."""
        return int(self.weights[address]) if 0 <= address < self._structure.weight_count else 0

    def load(self, address: int, code: int) -> None:
        """Replace one weight, and drop the updates in flight."""
        weight = self._structure.formats.weight
        if not weight.min <= code <= weight.max:
            raise InputError(f"a weight's code is from {weight.min} to {weight.max}, not {code}")
        if 0 <= address < self._structure.weight_count:
            self._store(address, code)
        self._drop_updates()

    def clear_flags(self) -> None:
        self.saturations = Saturations()

    def restart(self) -> None:
        """Start adapting again from the initial weights. The delay lines keep their samples."""
        self._since_turn = 0
        self._restart_adaptation()
        self._drop_updates()
        self.clear_flags()

    def reset(self) -> None:
        self._clear_delay_lines()
        self.restart()

    def _with_turns(self, controls: Columns, count: int) -> Columns:
        """A sample whose `turn` it is not is frozen."""
        every = self._structure.schedule.update_every
        if every == 1:
            return controls | {"turn": np.broadcast_to(np.int64(1), count)}
        turns = (self._since_turn + np.arange(1, count + 1)) % every == 0
        self._since_turn = (self._since_turn + count) % every
        return controls | {"turn": turns.astype(np.int64), "freeze": controls["freeze"] | ~turns}

    def _codes(self, name: str, values: ArrayLike) -> Integers:
        codes, sample = np.asarray(values), self._structure.formats.sample
        if codes.size and not (
            codes.dtype.kind in "iu" and sample.min <= codes.min() and codes.max() <= sample.max
        ):
            raise InputError(f"{name} must hold integer codes from {sample.min} to {sample.max}")
        return codes if codes.size else codes.astype(np.int32)

    @abstractmethod
    def _trace(
        self, x: Integers, d: Integers, stops: Integers, controls: Columns
    ) -> tuple[Outputs, NDArray[np.int64]]: ...

    @abstractmethod
    def _store(self, address: int, code: int) -> None: ...

    @abstractmethod
    def _clear_delay_lines(self) -> None: ...

    @abstractmethod
    def _restart_adaptation(self) -> None: ...

    @abstractmethod
    def _drop_updates(self) -> None: ...
