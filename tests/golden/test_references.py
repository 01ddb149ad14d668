import numpy as np
import padasip
import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design
from ssslms.golden.model import Model
from ssslms.golden.references import Ipnlms, Lms, Nlms, Pnlms, Rls, Sslms, Ssslms
from ssslms.signals import channels, stimuli
from ssslms.signals.metrics import misalignment_db

TAPS = 12
FILTERS = {
    "lms": lambda **keys: Lms(TAPS, 0.1, **keys),
    "sslms": lambda **keys: Sslms(TAPS, 0.9, **keys),
    "ssslms": lambda **keys: Ssslms(TAPS, 0.8, 0.1, warmup=11, lms_period=3, **keys),
    "nlms": lambda **keys: Nlms(TAPS, 0.5, **keys),
    "pnlms": lambda **keys: Pnlms(TAPS, 0.5, **keys),
    "ipnlms": lambda **keys: Ipnlms(TAPS, 0.5, **keys),
    "rls": lambda **keys: Rls(TAPS, 0.99, **keys),
}


def identification(samples=400, inputs=1):
    rng = np.random.default_rng(1)
    response = channels.sparse(rng, TAPS * inputs)
    x = stimuli.pam(rng, samples if inputs == 1 else (samples, inputs))
    return x, channels.received(rng, x, response, 50), response


def lines(x):
    return np.lib.stride_tricks.sliding_window_view(np.pad(x, (TAPS - 1, 0)), TAPS)[:, ::-1]


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("lms", lambda: padasip.filters.FilterLMS(TAPS, mu=0.1, w="zeros")),
        ("nlms", lambda: padasip.filters.FilterNLMS(TAPS, mu=0.5, eps=1e-3, w="zeros")),
        ("rls", lambda: padasip.filters.FilterRLS(TAPS, mu=0.99, eps=1e-3, w="zeros")),
    ],
)
def test_matches_padasip(name, peer):
    x, d, _ = identification()
    ours, theirs = FILTERS[name](), peer()
    y, e, _ = theirs.run(d, lines(x))
    np.testing.assert_allclose(ours.process(x, d), (y, e), atol=1e-10)
    np.testing.assert_allclose(ours.weights, theirs.w, atol=1e-10)


def pnlms_update(w, x):
    shares = np.maximum(5 / TAPS * max(0.01, np.abs(w).max()), np.abs(w))
    gains = shares / shares.mean()
    return 0.5 * gains * x / (x @ (gains * x) + 1e-3)


def ipnlms_update(w, x):
    gains = 1 / (2 * TAPS) + np.abs(w) / (2 * np.abs(w).sum() + 1e-12)
    return 0.5 * gains * x / (x @ (gains * x) + 1e-3 / (2 * TAPS))


@pytest.mark.parametrize(
    ("name", "update"),
    [
        ("sslms", lambda w, x: 0.9 * (np.abs(w) + 1 / TAPS) * x),
        ("pnlms", pnlms_update),
        ("ipnlms", ipnlms_update),
    ],
)
def test_follows_its_equation(name, update):
    x, d, _ = identification(60)
    w = np.zeros(TAPS)
    for line, wanted in zip(lines(x), d, strict=True):
        w = w + (wanted - w @ line) * update(w, line)
    ours = FILTERS[name]()
    ours.process(x, d)
    np.testing.assert_allclose(ours.weights, w, atol=1e-12)


@pytest.mark.parametrize(("warmup", "period"), [(0, 2), (7, 3), (20, 0), (0, 1)])
def test_ssslms_keeps_the_schedule_of_the_core(warmup, period):
    schedule = {"warmup": warmup, "lms_period": period}
    design = Design(
        taps=TAPS, sample_bits=22, weight_bits=28, mu_lms=0.25, mu_ssslms=0.75, **schedule
    )
    x, d, _ = identification(80)
    sample = design.formats.sample
    core = Model(design).process(stimuli.to_codes(x, sample), stimuli.to_codes(d, sample))
    ours = Ssslms(TAPS, 0.75, 0.25, **schedule).process(x, d)
    np.testing.assert_allclose(ours.e, core.e * sample.lsb, atol=1e-5)


@pytest.mark.parametrize("name", FILTERS)
def test_identifies_several_inputs_alike_in_any_blocks(name):
    x, d, response = identification(5000, inputs=2)
    whole, pieces = FILTERS[name](inputs=2), FILTERS[name](inputs=2)
    e = whole.process(x, d).e
    cuts = [0, 1, 4, 4, 15, 1000]
    parts = [pieces.process(*p).e for p in zip(np.split(x, cuts), np.split(d, cuts), strict=True)]
    np.testing.assert_array_equal(np.concatenate(parts), e)
    assert misalignment_db(whole.weights, response) < -45


def test_initial_weights_run_input_by_input():
    x, _, response = identification(50, inputs=2)
    y = Lms(TAPS, 0, inputs=2, initial_weights=response).process(x, np.zeros(50)).y
    np.testing.assert_allclose(y, channels.through(x, response), atol=1e-14)


def test_silence_leaves_an_unregularised_filter_alone():
    for ours in (Nlms(4, 0.5, 0), Pnlms(4, 0.5, 0), Ipnlms(4, 0.5, 0)):
        ours.process(np.zeros(9), np.ones(9))
        assert not ours.weights.any()


def test_refuses_signals_of_the_wrong_shape():
    with pytest.raises(InputError, match="shape"):
        Lms(4, 0.1, inputs=2).process(np.zeros(5), np.zeros(5))
