"""The best fixed receivers for a capture, of every size, from one set of normal equations."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....design.feedback import MOST_FEEDBACK_TAPS
from ....design.structure import Lines
from ....signals.iq import Values, squares
from ....signals.least_squares import shifted
from ....signals.stimuli import Reals
from .arrival import Arrival

_LEAST_REACH, _MOST_COLUMNS, _MOST_ROWS = 32, 384, 1 << 14
_FEWEST_ROWS_A_COLUMN = 8
_MOST_DELAYS = 24
_PHASE_SYMBOLS = 256
# In radians: a phase that moves less than this stands still.
_STILL, _WANDERS = 0.1, 0.03


@dataclass(frozen=True)
class Window:
    taps: int
    feedback: int
    delay: int
    """From a symbol to the decision on it."""


class BestReceiver:
    """With the carrier taken out, and the true symbols fed back. Errors are EVMs, as powers."""

    def __init__(self, x: Values, symbols: Values, arrival: Arrival, lines: Lines) -> None:
        """x has a row for each symbol. Of the symbols, the last that x holds are used."""
        self.lag, self._spacing = arrival.taps.peak, lines.samples_per_symbol
        last = min(len(symbols), len(x) - self.lag)
        self._rows = rows = np.arange(max(last - _MOST_ROWS, -self.lag, 0), last)
        columns = min(_MOST_COLUMNS, len(rows) // _FEWEST_ROWS_A_COLUMN) // lines.inputs
        self.reach = max(min(max(lines.taps, _LEAST_REACH * self._spacing), columns // 2), 1)
        """The samples, on each side of the main cursor, that a window may cover."""
        self._x = (x - x.mean(0)).reshape(-1, lines.inputs)
        self._symbols = symbols.conj() if arrival.conjugated else symbols
        self.offset, self.turns = 0.0, False
        """The carrier's, in cycles a symbol; and whether its phase moves at all."""
        phase = self._carrier_phase(arrival.offset) if np.iscomplexobj(x) else None
        self._gram = _gram(self._columns(phase))
        self._errors: dict[Window, float] = {}

    def error(self, window: Window) -> float:
        if window not in self._errors:
            self._errors[window] = self._solved(self._gram, window)[0]
        return self._errors[window]

    def weights(self, window: Window) -> Values:
        return self._solved(self._gram, window)[1]

    def placed(self, taps: int, feedback: int) -> Window:
        """At its best delay. Among equals, the main cursor is near the middle."""
        span = min(taps, self.reach) // self._spacing
        delays = range(self.lag - 1, self.lag + span + 1, span // _MOST_DELAYS + 1)
        windows = [Window(taps, feedback, delay) for delay in delays]
        least = min(map(self.error, windows))
        good = [window for window in windows if self.error(window) <= 1.02 * least]
        return good[len(good) // 2]

    def around(self, taps: int, feedback: int, share: float = 0.5) -> Window:
        """With the main cursor that `share` of the way along the taps."""
        return Window(taps, feedback, self.lag + round(share * taps / self._spacing))

    @property
    def explained_share(self) -> float:
        """Of the power of x, by the symbols. Where every second one is missed, it is a half."""
        rows, reach = self._rows, _LEAST_REACH // 2
        sent = sliding_window_view(np.pad(self._symbols, reach), 2 * reach + 1)[rows]
        x = self._x.reshape(len(self._x) // self._spacing, -1)[rows + self.lag] * self._turn_back
        return float(1 - np.sum(squares(x - sent @ np.linalg.lstsq(sent, x)[0])) / squares(x).sum())

    def _columns(self, phase: Reals | None) -> Values:
        """For each symbol: every input's samples around it, those before it, and itself."""
        rows, spacing, width = self._rows, self._spacing, 2 * self.reach + 1
        first = (rows[0] + self.lag + 1) * spacing - 1 - self.reach
        line = shifted(self._x, -first, (len(rows) - 1) * spacing + width)
        forward = sliding_window_view(line, width, 0)[::spacing].reshape(len(rows), -1)
        self._turn_back = 1 if phase is None else np.exp(-1j * phase)[:, None]
        symbols = np.pad(self._symbols, (MOST_FEEDBACK_TAPS, 0))
        sent = sliding_window_view(symbols, MOST_FEEDBACK_TAPS + 1)
        return np.hstack([forward * self._turn_back, sent[rows]])

    def _chosen(self, window: Window) -> Values:
        width, newest = 2 * self.reach + 1, self.reach + (window.delay - self.lag) * self._spacing
        taps = np.arange(max(newest - window.taps + 1, 0), min(newest + 1, width))
        forward = width * np.arange(self._x.shape[1])[:, None] + taps
        return np.r_[forward.ravel(), -2 - np.arange(window.feedback)]

    def _solved(self, gram: Values, window: Window) -> tuple[float, Values]:
        chosen = self._chosen(window)
        cross, power = gram[chosen, -1], gram[-1, -1].real
        weights = np.linalg.solve(gram[np.ix_(chosen, chosen)], cross)
        # On other symbols, each weight adds as much error as it takes away on these.
        unseen = math.exp(2 * len(chosen) / len(self._rows))
        return max(1 - np.vdot(cross, weights).real / power, 0) * unseen, weights

    def _carrier_phase(self, offset: float) -> Reals:
        """A straight line, unless the phase wanders from that."""
        # It is slow to load, and most commands fit nothing.
        from scipy.ndimage import uniform_filter1d

        time = self._rows - self._rows[0]
        phase, window = math.tau * offset * time, self.around(self.reach // 2 + 1, 0)
        columns = self._columns(phase)[:, np.r_[self._chosen(window), -1]]
        gram = _gram(columns)
        y = columns[:, :-1] @ np.linalg.solve(gram[:-1, :-1], gram[:-1, -1])
        phase += np.unwrap(np.angle(uniform_filter1d(y * columns[:, -1].conj(), _PHASE_SYMBOLS)))
        slope, start = np.polyfit(time, phase, 1)
        wanders = np.std(phase - start - slope * time) > _WANDERS
        self.offset = float(slope / math.tau) if abs(slope) * len(time) > _STILL else 0.0
        self.turns = bool(self.offset or wanders)
        return phase if wanders else math.tau * self.offset * time


def _gram(columns: Values) -> Values:
    gram = columns.conj().T @ columns
    # The ridge settles the directions that x never excites.
    return gram + np.diag(1e-8 * gram.diagonal() + 1e-30)
