"""The best fixed filter from x to d, for responses too long to write down its normal equations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from .iq import Values, squares
from .stimuli import Reals

_MOST_ITERATIONS = 60
_ITERATIONS_A_ROUND = 6
# Stop once a round lowers the error by less than this share of itself.
_SETTLED = 2e-4


@dataclass(frozen=True, eq=False)
class FixedFilter:
    """`weights`, of shape (inputs, taps), for the lags from `start` on. A lag may be negative."""

    start: int
    weights: Values

    @property
    def taps(self) -> int:
        return self.weights.shape[1]

    @property
    def energies(self) -> Reals:
        """Of each lag, over all inputs."""
        return squares(self.weights).sum(0)

    @property
    def end(self) -> int:
        return self.start + self.taps

    def over(self, start: int, taps: int) -> "FixedFilter":
        """The same weights, cut or padded with zeros."""
        return FixedFilter(start, shifted(self.weights.T, self.start - start, taps).T)

    def output(self, x: Values) -> Values:
        return _Convolution(x, self.start, self.taps, slice(0, len(x))).forward(self.weights)


def shifted(values: Values, delay: int, length: int) -> Values:
    """`length` rows of `values`, that many rows later, with zeros where there are none."""
    rows = np.zeros((length, *values.shape[1:]), np.result_type(values, np.float64))
    kept = values[max(-delay, 0) : max(length - delay, 0)]
    rows[max(delay, 0) :][: len(kept)] = kept
    return rows


def least_squares(x: Values, d: Values, trust: Reals, guess: FixedFilter) -> FixedFilter:
    """The filter over the lags of `guess` that minimises Σ trust·|d − y|².

    A ridge in proportion to the error keeps the weights small where x says nothing about them.
    """
    # It is slow to load, and most commands fit nothing.
    from scipy.sparse.linalg import LinearOperator, cg

    used = np.flatnonzero(trust)
    if not len(used) or not x.any():
        return guess
    rows = slice(used[0], used[-1] + 1)
    convolution, d, trust = _Convolution(x, guess.start, guess.taps, rows), d[rows], trust[rows]
    weights, shape, size = guess.weights, guess.weights.shape, guess.weights.size
    kind = np.result_type(x, np.float64)
    spectrum = convolution.spectrum() * trust.sum()
    energy, power = float(trust @ squares(d)) or 1.0, float(np.mean(squares(x)) * trust.mean())

    def operator(apply: Callable[[Reals], Reals]) -> LinearOperator:
        return LinearOperator((size, size), lambda w: apply(w.reshape(shape)).ravel(), dtype=kind)

    def curvature(weights: Reals) -> Reals:
        return convolution.backward(trust * convolution.forward(weights)) + ridge * weights

    def whitened(gradient: Reals) -> Reals:
        length = convolution.size
        flat = convolution.transform(gradient, length) / (spectrum + ridge)
        return convolution.inverse(flat, length)[:, : guess.taps]

    before = np.inf
    for _ in range(_MOST_ITERATIONS // _ITERATIONS_A_ROUND):
        error = d - convolution.forward(weights)
        left = float(trust @ squares(error))
        if before - left < _SETTLED * left or left < 1e-14 * energy:
            break
        before, ridge = left, size * power * min(left / energy, 0.1)
        gradient = convolution.backward(trust * error) - ridge * weights
        step, _ = cg(
            operator(curvature),
            gradient.ravel(),
            rtol=1e-3,
            maxiter=_ITERATIONS_A_ROUND,
            M=operator(whitened),
        )
        weights = weights + step.reshape(shape)
    return FixedFilter(guess.start, weights)


class _Convolution:
    """Weights to the output at `rows`, and back, by overlap-save on spectra taken once."""

    def __init__(self, x: Reals, start: int, taps: int, rows: slice) -> None:
        self._taps, self._count = taps, rows.stop - rows.start
        self.transform: Callable[..., Values] = fft.fft if np.iscomplexobj(x) else fft.rfft
        self.inverse: Callable[..., Values] = fft.ifft if np.iscomplexobj(x) else fft.irfft
        self.size = 1 << max(3 * taps, 128).bit_length()
        self._hop = self.size - taps + 1
        self._frames = -(-self._count // self._hop)
        line = shifted(x, start + taps - 1 - rows.start, self._frames * self._hop + taps - 1)
        self._pieces = sliding_window_view(line.T, self.size, 1)[:, :: self._hop]
        self._spectra = self.transform(self._pieces)

    def forward(self, weights: Reals) -> Reals:
        spectra = np.einsum("ifk,ik->fk", self._spectra, self.transform(weights, self.size))
        return self.inverse(spectra, self.size)[:, self._taps - 1 :].ravel()[: self._count]

    def backward(self, values: Reals) -> Reals:
        frames = np.zeros((self._frames, self.size), np.result_type(values, np.float64))
        padded = np.pad(values, (0, self._frames * self._hop - self._count))
        frames[:, self._taps - 1 :] = padded.reshape(self._frames, -1)
        spectra = np.einsum("ifk,fk->ik", self._spectra, self.transform(frames).conj())
        return self.inverse(spectra.conj(), self.size)[:, : self._taps]

    def spectrum(self) -> Reals:
        """The power spectrum of each input, as finely as the taps resolve it."""
        power = np.mean(np.abs(self._spectra) ** 2, 1) / self.size
        lags = np.minimum(np.arange(self.size), self.size - np.arange(self.size))
        taper = np.maximum(1 - lags / self._taps, 0)
        smooth = self.transform(self.inverse(power, self.size) * taper).real
        return np.maximum(smooth, 1e-9 * smooth.max() + 1e-300)
