"""When the symbols show in x, and on what carrier."""

from dataclasses import dataclass

import numpy as np

from ....signals.alignment import Arrivals, find_arrivals
from ....signals.iq import Values, squares
from ....signals.least_squares import shifted

_MOST_SYMBOLS = 1 << 17


@dataclass(frozen=True)
class Arrival:
    taps: Arrivals
    """In symbols, by how much x lags."""
    offset: float = 0
    """Of the carrier, in cycles a symbol."""
    conjugated: bool = False


def find_arrival(x: Values, symbols: Values) -> Arrival | None:
    """x has a row for each symbol."""
    x, symbols = x[:_MOST_SYMBOLS], symbols[:_MOST_SYMBOLS]
    if not np.iscomplexobj(x):
        taps = find_arrivals(symbols[:, None], x)
        return Arrival(taps) if taps else None
    x = x - x.mean(0)
    # The change from one symbol to the next does not turn with the carrier, but is fainter.
    for form in (_changes, np.asarray):
        found = []
        for conjugated, sent in enumerate((symbols, symbols.conj())):
            if taps := find_arrivals(form(sent)[:, None], form(x)):
                strength, offset = _carrier(x, sent, taps.peak)
                found.append((strength, Arrival(taps, offset, bool(conjugated))))
        if found:
            # The symbols' sizes alone leave a trace, whether or not they are conjugated.
            return max(found, key=lambda pair: pair[0])[1]
    return None


def _changes(values: Values) -> Values:
    return values[1:] * values[:-1].conj()


def _carrier(x: Values, symbols: Values, lag: int) -> tuple[float, float]:
    """The strength and the frequency of the tone that is left of x without its symbols."""
    tones = x * shifted(symbols, lag, len(x)).conj()[:, None]
    size = 4 << len(x).bit_length()
    power = np.sum([squares(np.fft.fft(tone, size)) for tone in tones.T], 0)
    return float(power.max()), float(np.fft.fftfreq(size)[power.argmax()])
