"""Where in time one signal shows up in another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .iq import Values
from .stimuli import Reals

_FEWEST_SAMPLES = 64
_LONGEST_RESPONSE = 4096
# In standard deviations of the estimate's noise, which has heavy tails for speech.
_CLEAR_PEAK, _CLEAR_TAP = 14, 7


@dataclass(frozen=True, eq=False)
class Arrivals:
    """The taps of a response that stand clear of the noise. Lags rise, and may be negative."""

    lags: NDArray[np.integer]
    energies: Reals

    @property
    def peak(self) -> int:
        return int(self.lags[self.energies.argmax()])

    @property
    def span(self) -> tuple[int, int]:
        """The first and last lag, leaving out a thousandth of the energy at each end."""
        shares = np.cumsum(self.energies) / self.energies.sum()
        first, last = self.lags[np.searchsorted(shares, [0.001, 0.999])]
        return int(first), int(last)

    def share_outside(self, start: int, taps: int) -> float:
        return float(self.energies[~self._covered(start, taps)].sum() / self.energies.sum())

    def inside(self, start: int, taps: int) -> "Arrivals | None":
        covered = self._covered(start, taps)
        return Arrivals(self.lags[covered], self.energies[covered]) if covered.any() else None

    def _covered(self, start: int, taps: int) -> NDArray[np.bool_]:
        return (self.lags >= start) & (self.lags < start + taps)


def find_arrivals(sources: Values, sinks: Values) -> Arrivals | None:
    """The paths from the columns of `sources` to those of `sinks`; None if there is no trace."""
    found = [_clear_taps(source, sink) for source in sources.T for sink in sinks.T]
    lags, places = np.unique(np.concatenate([lags for lags, _ in found]), return_inverse=True)
    if not len(lags):
        return None
    energies = np.bincount(places, np.concatenate([energy for _, energy in found]))
    return Arrivals(lags, energies.astype(np.float64))


def _clear_taps(source: Values, sink: Values) -> tuple[NDArray[np.integer], Reals]:
    shorter = min(len(source), len(sink))
    if shorter < _FEWEST_SAMPLES or (source == source[0]).all() or (sink == sink[0]).all():
        return np.zeros(0, int), np.zeros(0)
    response = np.abs(_deconvolve(source, sink))
    # Where the signals hardly overlap, their cut ends look like an arrival.
    edge = shorter // 4
    peak = edge + int(response[edge:-edge].argmax())
    reach = min(edge, _LONGEST_RESPONSE)
    near = np.arange(peak - reach, peak + reach)
    # The lower quartile, since a long response fills up to half of `near`.
    noise = np.quantile(response[near], 0.25) / (0.54 if np.iscomplexobj(source) else 0.32)
    clear = near[response[near] > max(_CLEAR_TAP * noise, response[peak] / 50)]
    if response[peak] < _CLEAR_PEAK * noise:
        clear = clear[:0]
    return clear - (len(source) - 1), response[clear].astype(np.float64) ** 2 * source.var()


def _deconvolve(source: Values, sink: Values) -> Values:
    """The response at lags from 1 − len(source) on. Plain correlation would smear it for speech."""
    # These are slow to load, and most commands look for no delay.
    from scipy import fft
    from scipy.ndimage import uniform_filter1d

    lags = len(source) + len(sink) - 1
    size = fft.next_fast_len(lags, real=True)
    forward, back, kind = (
        (fft.fft, fft.ifft, "c8") if np.iscomplexobj(source) else (fft.rfft, fft.irfft, "f4")
    )
    sent, heard = (forward((s - s.mean()).astype(kind), size) for s in (source, sink))
    power = np.abs(sent) ** 2
    # The floors keep noise from being amplified where the source has next to nothing.
    floor = 0.1 * uniform_filter1d(power, max(len(power) // 128, 8)) + 1e-3 * power.mean()
    return np.roll(back(heard * sent.conj() / (power + floor), size), len(source) - 1)[:lags]
