"""The paper's analysis as functions, and Wiener solutions.

`correlation` is the input's correlation matrix R, or the variance of a white input. `optimum` is
the Wiener filter, and `j_min` its mean square error. An unstable step has an infinite excess MSE.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize, signal

from ..common.errors import InputError
from ..signals.stimuli import Reals


def step_bound(correlation: ArrayLike, optimum: ArrayLike) -> float:
    """Eq. 14: 2 / λ_max(R·W₀). Necessary for SSSLMS to converge, but far from sufficient."""
    largest = _modes(correlation, optimum).max()
    return float(2 / largest) if largest else math.inf


def weight_covariance(mu: float, correlation: ArrayLike, optimum: ArrayLike, j_min: float) -> Reals:
    """Eq. 13: the steady-state covariance K of SSSLMS's weight error."""
    if mu >= step_bound(correlation, optimum):
        raise InputError(f"a step of {mu} is past the bound of eq. 14, so there is no steady state")
    magnitudes = np.diag(np.abs(np.asarray(optimum, np.float64)))
    damping = np.eye(len(magnitudes)) - mu / 2 * _matrix(correlation, len(magnitudes)) @ magnitudes
    return mu / 2 * j_min * magnitudes @ np.linalg.inv(damping)


def excess_mse(mu: float, correlation: ArrayLike, optimum: ArrayLike, j_min: float) -> float:
    """Eq. 15: trace(R·K), with the K of eq. 13."""
    halves = mu * _modes(correlation, optimum) / 2
    return float(j_min * np.sum(halves / (1 - halves))) if halves.max() < 1 else math.inf


def excess_mse_gaussian(
    mu: float, correlation: ArrayLike, optimum: ArrayLike, j_min: float
) -> float:
    """A closer form than eq. 15, which keeps the fourth moments of a Gaussian input.

    It is J_min·c / (1 − c), with c = Σ (μ·λ/2) / (1 − μ·λ) over the eigenvalues λ of R·W₀.
    """
    return j_min * _misadjustment(mu * _modes(correlation, optimum))


def lms_excess_mse(mu: float, correlation: ArrayLike, taps: int, j_min: float) -> float:
    """The same form for LMS, whose λ are the eigenvalues of R."""
    return excess_mse_gaussian(mu, correlation, np.ones(taps), j_min)


def equal_excess_steps(
    misadjustment: float, correlation: ArrayLike, optimum: ArrayLike
) -> tuple[float, float]:
    """The steps (LMS, SSSLMS) with which each has an excess MSE of `misadjustment` × J_min."""
    if not 0 < misadjustment < math.inf or not _modes(correlation, optimum).any():
        raise InputError("equal steps need a misadjustment above 0, an input and a channel")
    wanted = misadjustment / (1 + misadjustment)

    def step(modes: Reals) -> float:
        # The largest mode alone reaches c = 1 at two thirds.
        relative = modes / modes.max()
        root = optimize.brentq(lambda mu: _load(mu * relative) - wanted, 0, 2 / 3, xtol=1e-300)
        return float(root / modes.max())

    return step(_modes(correlation, np.ones(np.size(optimum)))), step(_modes(correlation, optimum))


@dataclass(frozen=True, eq=False)
class Wiener:
    """The best fixed filter, input by input, and its mean square error."""

    weights: Reals
    mse: float


def wiener(x: ArrayLike, d: ArrayLike, taps: int) -> Wiener:
    """The least-squares filter from `x`, of shape (n,) or (n, inputs), to `d`, starting at rest."""
    x, d = np.asarray(x, np.float64), np.asarray(d, np.float64)
    if d.ndim != 1 or x.ndim not in (1, 2) or len(x) != len(d) or not len(d):
        raise InputError(f"x has shape {x.shape} and d {d.shape}: expected (n, inputs) and (n,)")
    columns = x.reshape(len(x), -1).T
    gram = np.block([[linalg.toeplitz(*_lags(a, b, taps)) for b in columns] for a in columns])
    # Correlations count the rows in which x runs on past the end of d: take those out again.
    ends = np.pad(columns, ((0, 0), (taps, 0)))[:, : -taps - 1 : -1]
    overhang = np.hstack([linalg.toeplitz(np.zeros(taps), np.r_[0, end[:-1]]) for end in ends])
    gram -= overhang.T @ overhang
    cross = np.concatenate([_lags(column, d, taps)[0] for column in columns])
    # The ridge settles the directions that the input never excites.
    gram[np.diag_indices_from(gram)] += 1e-11 * gram.diagonal().max() or 1
    weights = linalg.cho_solve(linalg.cho_factor(gram), cross)
    paths = weights.reshape(len(columns), taps)
    y = signal.oaconvolve(columns, paths, axes=1)[:, : len(d)].sum(0)
    return Wiener(weights, float(np.mean((d - y) ** 2)))


def wiener_equaliser(
    channel: ArrayLike,
    taps: int,
    delay: int,
    *,
    symbol_power: float,
    noise_power: float,
    samples_per_symbol: int = 1,
    feedback_taps: int = 0,
) -> Wiener:
    """The best equaliser for independent symbols through `channel` with white noise.

    The channel may be complex. The output estimates the symbol sent `delay` symbols earlier. Any
    feedback weights come last, and are given the true symbols.
    """
    pulse, spacing = np.asarray(channel) * np.float64(1), samples_per_symbol
    mixing = linalg.convolution_matrix(pulse, taps).T[:, spacing - 1 :: spacing]
    if not 0 <= delay < mixing.shape[1]:
        raise InputError(f"the delay must be from 0 to {mixing.shape[1] - 1}, not {delay}")
    mixing = np.pad(mixing, ((0, 0), (0, feedback_taps)))
    fed_back = delay + 1 + np.arange(feedback_taps)
    left = np.delete(mixing, fed_back, 1)
    correlation = symbol_power * left.conj() @ left.T + noise_power * np.eye(taps)
    cross = symbol_power * mixing[:, delay].conj()
    weights = linalg.solve(correlation, cross, assume_a="pos")
    mse = symbol_power - np.vdot(cross, weights).real
    return Wiener(np.r_[weights, -weights @ mixing[:, fed_back]], float(mse))


def _lags(a: Reals, b: Reals, count: int) -> tuple[Reals, Reals]:
    """Σ a[n − k]·b[n] and Σ a[n]·b[n − k], for k below `count`."""
    full = np.pad(signal.correlate(b, a, method="fft"), count)
    middle = len(full) // 2
    return full[middle : middle + count], full[middle : middle - count : -1]


def _matrix(correlation: ArrayLike, taps: int) -> Reals:
    matrix = np.asarray(correlation, np.float64)
    if matrix.shape not in ((), (taps, taps)):
        raise InputError(f"the correlation has shape {matrix.shape} for {taps} taps")
    return matrix if matrix.ndim else matrix * np.eye(taps)


def _modes(correlation: ArrayLike, optimum: ArrayLike) -> Reals:
    """The eigenvalues of R·W₀, from the symmetric matrix that shares them."""
    magnitudes = np.abs(np.asarray(optimum, np.float64))
    if np.ndim(correlation) == 0:
        return magnitudes * np.asarray(correlation, np.float64)
    roots = np.sqrt(magnitudes)
    return linalg.eigvalsh(roots[:, None] * _matrix(correlation, len(roots)) * roots).clip(0)


def _load(scaled_modes: Reals) -> float:
    return float(np.sum(scaled_modes / 2 / (1 - scaled_modes)))


def _misadjustment(scaled_modes: Reals) -> float:
    load = _load(scaled_modes) if scaled_modes.max() < 1 else math.inf
    return load / (1 - load) if load < 1 else math.inf
