"""What a blind receiver cannot know: its delay, its quarter turn, and a swap of I and Q."""

from dataclasses import dataclass

import numpy as np

from .iq import Values
from .least_squares import shifted

# In standard deviations of the correlation between unrelated signals.
_CLEAR = 8
_TURNS = (1, 1j, -1, -1j)


@dataclass(frozen=True)
class Ambiguity:
    """y[n] is the symbol n − `delay`, conjugated if `conjugated`, and then turned anticlockwise."""

    delay: int
    quarter_turns: int = 0
    conjugated: bool = False

    def turned(self, symbols: Values) -> Values:
        return (symbols.conj() if self.conjugated else symbols) * _TURNS[self.quarter_turns]

    def applied(self, symbols: Values, length: int) -> Values:
        """What y should be, with zeros where there is no symbol."""
        return shifted(self.turned(symbols), self.delay, length)


def resolve(y: Values, symbols: Values, y_start: int = 0) -> Ambiguity | None:
    """None if y, which begins at sample `y_start`, shows no trace of the symbols."""
    # It is slow to load, and most commands resolve nothing.
    from scipy.signal import correlate

    if not (len(y) and len(symbols)):
        return None
    y, symbols = y - y.mean(), symbols - symbols.mean()
    is_complex = np.iscomplexobj(y)
    forms = (symbols, symbols.conj()) if is_complex else (symbols,)
    matches = np.array([correlate(y, form, method="fft") for form in forms])
    sizes, delays = np.abs(matches), y_start + np.arange(1 - len(symbols), len(y))
    if not sizes.max() > _CLEAR * y.std() * symbols.std() * min(len(y), len(symbols)) ** 0.5:
        return None
    # A test pattern repeats, and the shortest of its delays is the likeliest.
    forms_at, places = np.nonzero(sizes > 0.9 * sizes.max())
    best = np.abs(delays[places]).argmin()
    angle = np.angle(matches[forms_at[best], places[best]])
    turns = round(angle / (np.pi / 2)) % 4 if is_complex else 2 * bool(abs(angle) > 1)
    return Ambiguity(int(delays[places[best]]), turns, bool(forms_at[best]))
