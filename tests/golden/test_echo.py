"""Short forms of bench/echo.py, on made-up signals where they will do."""

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter, resample_poly
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.references import Ipnlms
from ssslms.signals import channels
from ssslms.signals.metrics import erle_db, misalignment_db
from ssslms.signals.scenario import Controls
from ssslms.signals.stimuli import to_codes

ECHO = load_design("echo")
SAMPLE, WEIGHT = ECHO.formats.sample, ECHO.formats.weight
SECOND = 8000


def cancel(x, d, at=(), model=None, controls=None):
    model = model or CompiledModel(ECHO)
    outputs, weights = model.trace(to_codes(x, SAMPLE), to_codes(d, SAMPLE), at, controls)
    return outputs.e * SAMPLE.lsb, outputs.protecting, weights * WEIGHT.lsb


def babble(rng, samples, level=0.08):
    """Coloured noise in syllables."""
    envelope = np.sin(np.arange(samples) * rng.uniform(0.001, 0.002)) ** 2
    sound = envelope * lfilter([1], [1, -0.8], rng.normal(size=samples))
    return sound * level / sound.std()


def line(rng, norm=0.5):
    response = np.zeros(ECHO.taps)
    response[100:164] = rng.normal(size=64) * np.exp(-np.arange(64) / 8)
    return response * norm / np.linalg.norm(response)


def test_white_input_converges_as_soon_as_ipnlms_and_further():
    rng = np.random.default_rng(0)
    x, response, at = rng.normal(0, 0.2, 16_000), line(rng), np.arange(16, 16_001, 16)
    d = channels.received(rng, x, response, 30)
    curve = np.array([misalignment_db(w, response) for w in cancel(x, d, at)[2]])
    reference, sooner = Ipnlms(ECHO.taps, 0.45, 0.1), int(at[curve <= -20][0] / 1.15)
    reference.process(x[:sooner], d[:sooner])
    assert misalignment_db(reference.weights, response) > -20
    assert curve[-1] < -36


@pytest.mark.parametrize(("far_level", "norm"), [(0.08, 0.5), (0.01, 9), (0.08, 0.03)])
def test_double_talk_comes_through_and_leaves_the_weights_alone(far_level, norm):
    rng, start, end = np.random.default_rng(1), 4 * SECOND, 6 * SECOND
    x, response = babble(rng, 8 * SECOND, far_level), line(rng, norm)
    near, d = babble(rng, end - start), channels.received(rng, x, response, 30)
    d[start:end] += near
    e, protecting, weights = cancel(x, d, [start, end])
    before, after = (misalignment_db(w, response) for w in weights)
    assert after < before + 6
    assert erle_db(near, e[start:end] - near) > 15
    assert protecting[:start].mean() < 0.1 and protecting[start:end].mean() > 0.9
    unprotected = cancel(x, d, model=CompiledModel(ECHO.replace(protect=False)))[0]
    assert erle_db(near, unprotected[start:end] - near) < 10


def test_protection_ends_after_the_near_end_even_with_nothing_to_learn():
    rng = np.random.default_rng(2)
    x = rng.normal(0, 0.1, 5 * SECOND)
    d = channels.received(rng, x, line(rng), 30)
    d[3 * SECOND : 4 * SECOND] += rng.normal(0, 0.1, SECOND)
    protecting = cancel(x, d)[1]
    assert protecting[3 * SECOND + 30 : 4 * SECOND].all() and not protecting[-SECOND // 2 :].any()


@pytest.mark.parametrize("norm", [0.5, 3, 0.05])
def test_protection_lets_a_new_path_be_learnt(norm):
    rng = np.random.default_rng(3)
    x = babble(rng, 7 * SECOND)
    old, new = (channels.received(rng, x, line(rng, size), 30) for size in (0.5, norm))
    d = np.r_[old[: 4 * SECOND], new[4 * SECOND :]]
    assert erle_db(d[-SECOND:], cancel(x, d)[0][-SECOND:]) > 20


def test_freeze_holds_the_protection_too():
    rng, model = np.random.default_rng(4), CompiledModel(ECHO)
    x = babble(rng, 3 * SECOND)
    weights = cancel(x, channels.received(rng, x, line(rng), 30), [len(x)], model)[2]
    _, protecting, later = cancel(x, babble(rng, len(x)), [len(x)], model, Controls(freeze=1))
    assert np.array_equal(later, weights) and not protecting.any()


@pytest.mark.parametrize("name", ["d2", "d5", "d7"])
def test_speech_on_a_g168_path_after_a_square_wave(name, test_data):
    files = sorted((test_data / "speech").glob("*.wav"))
    x = np.concatenate([resample_poly(soundfile.read(file)[0], 1, 2) for file in files])
    rng, response = np.random.default_rng(0), np.loadtxt(test_data / "g168" / f"{name}.txt")
    response = np.r_[np.zeros(100), response]
    d, first, last = channels.received(rng, x, response, 30), np.s_[:16_000], np.s_[-24_000:]
    reference = Ipnlms(ECHO.taps, 0.45, 0.1).process(x[first], d[first])[1]
    assert erle_db(d[first], cancel(x[first], d[first])[0]) > erle_db(d[first], reference) - 2

    model, square = CompiledModel(ECHO), np.where(np.arange(100_000) // 20 % 2, -1.0, 1.0)
    cancel(square, channels.received(rng, square, response, 30), model=model)
    assert erle_db(d[last], cancel(x, d, model=model)[0][last]) > 27
    assert model.saturations.weight == 0
