"""A scenario is stimulus plus control events. One list drives the model and every simulator."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.errors import InputError
from ..design.interface import Interface


@dataclass(frozen=True, eq=False)
class Controls:
    """The ports that are sampled with each sample: one code for all, or one for each sample.

    `None` stands for the design's own setting. A core that lacks a port ignores it.
    """

    revert_to_lms: ArrayLike | None = None
    freeze: ArrayLike | None = None
    train: ArrayLike | None = None
    mu_lms: ArrayLike | None = None
    mu_ssslms: ArrayLike | None = None
    warmup: ArrayLike | None = None
    lms_period: ArrayLike | None = None

    def columns(self, interface: Interface, samples: int) -> dict[str, NDArray[np.int64]]:
        """Each control that the core has, checked, with one code for each of `samples`."""
        columns = {}
        for control in interface.controls:
            name, top = control.name, control.format.max
            value = getattr(self, name)
            codes = np.asarray(control.default if value is None else value)
            if codes.dtype.kind not in "biu" or np.any(codes < 0) or np.any(codes > top):
                raise InputError(f"{name} takes integer codes from 0 to {top}")
            if codes.shape not in ((), (samples,)):
                raise InputError(f"{name} has {codes.size} values for {samples} samples")
            columns[name] = np.broadcast_to(codes.astype(np.int64), samples)
        return columns


@dataclass(frozen=True, eq=False)
class Samples:
    """Sample codes, with a row for each symbol, in the shapes that the model takes."""

    x: NDArray[np.integer]
    d: NDArray[np.integer]
    controls: Controls = field(default_factory=Controls)

    def __getitem__(self, part: slice) -> "Samples":
        controls = {
            name: np.asarray(codes)[part] if np.ndim(codes) else codes
            for name, codes in vars(self.controls).items()
        }
        return Samples(self.x[part], self.d[part], Controls(**controls))

    def in_beats(self, per_beat: int) -> "Samples":
        """As a stream can carry them: whole beats, each with the controls of its first sample."""
        whole = self[: len(self.d) // per_beat * per_beat]
        controls = {
            name: np.repeat(np.asarray(codes)[::per_beat], per_beat) if np.ndim(codes) else codes
            for name, codes in vars(whole.controls).items()
        }
        return Samples(whole.x, whole.d, Controls(**controls)) if per_beat > 1 else self

    def fields(self, interface: Interface) -> NDArray[np.integer]:
        """A row for each beat, and a column for each of the interface's `fields_in`."""
        return np.column_stack([self.x, self.d]).reshape(-1, len(interface.fields_in))


@dataclass(frozen=True)
class _Timed:
    after: int | None = field(default=None, kw_only=True)
    """Clocks since the sample or event before, with 0 for that sample's own clock. By default the
    core first comes to rest. Only a reset's timing changes a result: it loses those under way."""


@dataclass(frozen=True)
class Read(_Timed):
    """Read the weights at these addresses; `None` reads them all."""

    addresses: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Load(_Timed):
    address: int
    code: int


@dataclass(frozen=True)
class Restart(_Timed):
    """Adaptation starts again from the initial weights. The delay lines keep their samples."""


@dataclass(frozen=True)
class Reset(_Timed):
    """One clock of `rst`."""


@dataclass(frozen=True)
class ClearFlags:
    """Clear the sticky saturation flags, with the core at rest."""

    held: bool = False
    """Go on clearing until the next `ClearFlags`. Each flag raised must still show for a clock."""


Event = Samples | Read | Load | Restart | Reset | ClearFlags


@dataclass(frozen=True)
class Traffic:
    """How the samples are carried. None of it may change a result."""

    idle: float = 0
    """The share of samples that come after a gap."""
    backpressure: float = 0
    """The share of results that are left waiting."""
    noise: bool = False
    """Every input is random on the clocks on which the core must ignore it."""
    library: bool = False
    """Under cocotb, cocotbext-axi drives the buses."""


@dataclass(frozen=True)
class Scenario:
    """Events that follow a reset."""

    name: str
    events: tuple[Event, ...]
    traffic: Traffic = Traffic()
    seed: int = 0
    """For the gaps, stalls and noise."""
    power_up: bool = False
    """It comes first, on registers that have no power-up values."""

    @property
    def samples(self) -> int:
        return sum(len(event.d) for event in self.events if isinstance(event, Samples))
