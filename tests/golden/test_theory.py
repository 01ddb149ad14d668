import math

import numpy as np
import pytest
from scipy import linalg, signal
from ssslms.common.errors import InputError
from ssslms.golden import theory
from ssslms.golden.references import Lms, Ssslms
from ssslms.signals import channels, stimuli

OPTIMUM = np.array([0.9, -0.5, 0.2, 0.7, -0.3])
COLOURED = linalg.toeplitz(0.6 ** np.arange(5))


def test_step_bound_is_two_over_the_largest_eigenvalue():
    assert theory.step_bound(0.5, OPTIMUM) == pytest.approx(2 / 0.45)
    largest = np.linalg.eigvals(COLOURED @ np.diag(np.abs(OPTIMUM))).real.max()
    assert theory.step_bound(COLOURED, OPTIMUM) == pytest.approx(2 / largest)


def test_covariance_solves_eq_12_and_gives_eq_15():
    mu, j_min, magnitudes = 0.2, 0.01, np.diag(np.abs(OPTIMUM))
    covariance = theory.weight_covariance(mu, COLOURED, OPTIMUM, j_min)
    decay = np.eye(5) - mu * magnitudes @ COLOURED
    drive = mu**2 * j_min * magnitudes @ COLOURED @ magnitudes
    np.testing.assert_allclose(covariance, decay @ covariance @ decay.T + drive, atol=1e-15)
    excess = theory.excess_mse(mu, COLOURED, OPTIMUM, j_min)
    assert excess == pytest.approx(np.trace(COLOURED @ covariance))


def test_an_unstable_step_has_no_steady_state():
    assert theory.excess_mse(2.3, 1, OPTIMUM, 1) == math.inf
    assert theory.excess_mse_gaussian(0.6, 1, OPTIMUM, 1) == math.inf
    with pytest.raises(InputError, match="past the bound"):
        theory.weight_covariance(2.3, 1, OPTIMUM, 1)


def test_equal_steps_give_equal_excess_on_coloured_input():
    mu_lms, mu_ssslms = theory.equal_excess_steps(0.05, COLOURED, OPTIMUM)
    assert theory.lms_excess_mse(mu_lms, COLOURED, 5, 2) == pytest.approx(0.1)
    assert theory.excess_mse_gaussian(mu_ssslms, COLOURED, OPTIMUM, 2) == pytest.approx(0.1)
    rng = np.random.default_rng(0)
    x = signal.lfilter([0.8], [1, -0.6], rng.normal(size=400_000))
    clean, noise = channels.through(x, OPTIMUM), rng.normal(0, 0.01, len(x))
    for ours in (
        Lms(5, mu_lms, initial_weights=OPTIMUM),
        Ssslms(5, mu_ssslms, 0, lms_period=0, initial_weights=OPTIMUM),
    ):
        excess = np.mean((ours.process(x, clean + noise).y - clean) ** 2)
        assert excess / 1e-4 == pytest.approx(0.05, rel=0.08)


@pytest.mark.parametrize(("samples", "inputs", "taps"), [(200, 1, 9), (90, 3, 7), (30, 1, 1)])
def test_wiener_is_the_least_squares_filter(samples, inputs, taps):
    rng = np.random.default_rng(2)
    x, d = rng.normal(size=(samples, inputs)), rng.normal(size=samples)
    rows = np.hstack([linalg.convolution_matrix(column, taps)[:samples] for column in x.T])
    weights, (residual,), *_ = np.linalg.lstsq(rows, d)
    found = theory.wiener(x, d, taps)
    np.testing.assert_allclose(found.weights, weights, atol=1e-9)
    assert found.mse == pytest.approx(residual / samples)


def test_wiener_copes_with_silence_a_tone_and_few_samples():
    assert not theory.wiener(np.zeros(50), np.ones(50), 4).weights.any()
    tone = np.sin(0.3 * np.arange(500))
    assert theory.wiener(tone, 0.5 * tone, 16).mse < 1e-12
    assert theory.wiener([1, 2, 3], [1, 0, 1], 8).mse < 1e-12


def test_equaliser_agrees_with_the_solution_from_signals():
    rng = np.random.default_rng(3)
    channel, symbols = np.array([0.3, 0.9, -0.2]), stimuli.pam(rng, 200_000, stimuli.PAM4)
    x = channels.through(symbols, channel) + rng.normal(0, 0.02, len(symbols))
    measured = theory.wiener(x, np.pad(symbols, (6, 0))[:-6], 15)
    exact = theory.wiener_equaliser(channel, 15, 6, symbol_power=5 / 64, noise_power=4e-4)
    np.testing.assert_allclose(measured.weights, exact.weights, atol=2e-3)
    assert measured.mse == pytest.approx(exact.mse, rel=0.02)
