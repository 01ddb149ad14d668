"""All that `init`, `build`, `run` and `tune` ask of a fitter."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator

from ...design import Design
from ...signals.iq import Values
from ..results import Advice, Delay, Panel, Performance
from .capture import Capture
from .proposals import Change, settings_of


class BaseFitter(ABC):
    """`design` is the one given, with the `needs`: the changes that the job cannot do without."""

    def __init__(self, given: Design, capture: Capture, keep: Collection[str] = ()) -> None:
        self.capture, self._given, self.design = capture, given, given
        # The files' codes would mean something else at another width.
        self._keep = {*keep, *["sample_bits"] * capture.fixed_bits}
        self.needs: list[Change] = []
        self._obstacle: Advice | None = None

    def _meet(self, needs: Iterable[Change]) -> None:
        for need in needs:
            if need.settings and need.settings.keys().isdisjoint(self._keep):
                self.needs.append(need)
                self.design = self.design.replace(**need.settings)
            elif need.costs:
                self._obstacle = Advice(need.topic, need.reason, {})

    def changed(self, changes: list[Change]) -> Design:
        """The design given, with what `fitted` or `advised` returned."""
        return self._given.replace(**settings_of(changes))

    @property
    @abstractmethod
    def obstacle(self) -> Advice | None:
        """Why no design can do the job on these signals, if none can."""

    @abstractmethod
    def fitted(self) -> list[Change]:
        """The smallest core that comes near the best fixed filter."""

    @abstractmethod
    def advised(self, diverged: bool) -> list[Change]:
        """Only the changes that clearly help, on data that they were not chosen on too."""

    @abstractmethod
    def findings(self, design: Design, shown: Design) -> Iterator[Advice]:
        """What holds `design` back. Figures are those of `shown`."""

    @abstractmethod
    def performance(self, design: Design) -> Performance:
        """On the held-out part."""

    @property
    @abstractmethod
    def designs_tried(self) -> int: ...

    @property
    @abstractmethod
    def delay(self) -> Delay | None: ...

    @property
    @abstractmethod
    def own_window_db(self) -> float:
        """The ERLE of the best fixed filter on the design's own taps."""

    @property
    def baseline(self) -> Design:
        """What a fitted design is set beside."""
        return self.design

    @property
    def holds_wanted_signal(self) -> bool:
        return False

    @property
    def carrier_offset(self) -> float | None:
        """In cycles a symbol, where it was found."""
        return None

    def panel(self, weights: Values) -> Panel | None:
        """The job's own part of the plot, for the design given and its final weights."""
        return None
