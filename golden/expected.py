"""What a core must answer to each event of a scenario, according to the model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..design import Design
from ..signals.scenario import ClearFlags, Event, Load, Read, Reset, Restart, Samples
from .compiled import CompiledModel
from .meter import PowerMeter
from .results import Outputs

ALL_FLAGS = 0b1111
_WEIGHT_FLAG = 0b1000


@dataclass(frozen=True, eq=False)
class Expected:
    event: Event
    flags: int
    """The saturation flags after the event, once the core is at rest."""
    known_flags: int
    """Which of them the contract settles."""
    outputs: Outputs | None = None
    weights: list[tuple[int, int]] = field(default_factory=list)
    """For a read, each address with its code. For a load, the first weight: loading that again
    changes nothing."""
    history: NDArray[np.int64] | None = None
    """For samples: a row of the watched weights before each, and one after the last."""
    readings: dict[str, int] = field(default_factory=dict)
    """With a bus: the meter's registers after the event, once the core is at rest."""
    state: dict[str, int] = field(default_factory=dict)
    """The model's `state` after the event."""


class _LateWeightFlag:
    """A time-shared array applies an update in the next pass, or as each weight is accessed."""

    def __init__(self, design: Design) -> None:
        # Feedback weights take theirs at once, and the model does not say whose a refusal was.
        self._always_late = not design.structure.feedback
        self.raised = self.may_be_raised = False
        self._due = self._may_be_due = False

    def settle_all(self) -> None:
        self.raised |= self._due
        self.may_be_raised |= self._may_be_due
        self._due = self._may_be_due = False

    def settle_some(self) -> None:
        self.may_be_raised |= self._may_be_due
        self._due = False

    def filtered(self, earlier_refused: bool, last_refused: bool) -> None:
        self.settle_all()
        self.raised |= earlier_refused
        self._due, self._may_be_due = last_refused and self._always_late, last_refused
        self.may_be_raised |= last_refused and not self._always_late

    def clear(self) -> None:
        self.raised = self.may_be_raised = False


def expect(
    design: Design, events: Iterable[Event], watch: Sequence[int] = ()
) -> Iterator[Expected]:
    """One answer for each event, from reset. `watch` lists the weights whose history is wanted."""
    model, late = CompiledModel(design), _LateWeightFlag(design)
    meter, state = PowerMeter(design.interface), model.state
    for event in events:
        outputs, history, weights = None, None, []
        match event:
            case Samples():
                outputs, history = _filter(model, event, late, watch)
                if design.build.bus:
                    meter.hear(outputs)
            case Read(addresses):
                every = model.weights.tolist()
                wanted = range(len(every)) if addresses is None else addresses
                weights = [(n, every[n] if n < len(every) else 0) for n in wanted]
                late.settle_all() if addresses is None else late.settle_some()
            case Load(address, code):
                model.load(address, code)
                weights = [(0, model.read(0))]
                late.settle_some()
            case ClearFlags():
                model.clear_flags()
                late.clear()
            case Restart() | Reset():
                model.reset() if isinstance(event, Reset) else model.restart()
                late, meter = _LateWeightFlag(design), PowerMeter(design.interface)
        flags, known = model.saturations.flags, ALL_FLAGS
        if design.build.array.time_shared:
            flags = flags & ~_WEIGHT_FLAG | _WEIGHT_FLAG * late.raised
            known &= ~(_WEIGHT_FLAG * (late.may_be_raised and not late.raised))
        readings = meter.readings if design.build.bus else {}
        if isinstance(event, Samples | Restart | Reset):
            state = model.state
        yield Expected(event, flags, known, outputs, weights, history, readings, state)


def _filter(
    model: CompiledModel, samples: Samples, late: _LateWeightFlag, watch: Sequence[int]
) -> tuple[Outputs, NDArray[np.int64] | None]:
    """The last sample goes through alone, to tell its refusals from the earlier ones."""
    parts: list[Outputs] = []
    rows, refused = [], []
    for part in (samples[:-1], samples[-1:]):
        before = model.saturations.weight
        stops = np.arange(bool(parts), len(part.d) + 1) if watch else ()
        outputs, weights = model.trace(part.x, part.d, stops, part.controls)
        parts.append(outputs)
        rows.append(weights[:, list(watch)])
        refused.append(model.saturations.weight > before)
    late.filtered(*refused)
    joined = Outputs(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))
    return joined, np.concatenate(rows) if watch else None
