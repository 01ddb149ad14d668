"""Signals as users really record them: the cause is named, and no score or advice misleads."""

import numpy as np
import pytest
from scipy.signal import lfilter, resample_poly
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.jobs.made_up import speech_like
from ssslms.signals import channels, links, stimuli
from ssslms.signals.files import read_signal

PAPER = load_design("paper").replace(input_rms=0.1)
RNG, SAMPLES = np.random.default_rng(3), 24_000
X, OTHER = 0.1 * RNG.normal(size=(2, SAMPLES))
PATH = channels.dispersive(RNG, 24)
ECHO = channels.through(X, PATH)
HISS = 5e-4 * RNG.normal(size=SAMPLES)
TONE = 0.14 * np.sin(0.3 * np.arange(SAMPLES))


def true_gain_db(design, x, d, clean, output):
    """How much nearer to the clean signal that output is than d, over the second half."""
    sample, delay = design.formats.sample, design.reference_delay
    outputs = CompiledModel(design).process(
        stimuli.to_codes(x, sample), stimuli.to_codes(d, sample)
    )
    rows = slice(len(d) // 2, len(d) - delay)
    after = getattr(outputs, output)[delay:] * sample.lsb
    return 10 * np.log10(np.var((d - clean)[rows]) / np.var(after[rows] - clean[rows]))


def test_an_offset_scores_nothing(study):
    found = study(PAPER.replace(input_rms=0.35), X / 4 + 0.25, OTHER / 4 + 0.25)
    assert abs(found.scores.erle_db) < 1 and abs(found.scores.frozen_erle_db) < 1
    assert found.topics == ["offset", "unrelated"]


def test_chasing_a_wanted_signal_raises_erle_and_lowers_the_frozen_score(study):
    x = lfilter([1], [1, -0.95], X) / 3
    d = channels.through(x, PATH) / 4 + 0.1 * np.sin(0.02 * np.arange(SAMPLES))
    quick, slow = (
        study(PAPER.replace(update="lms", normalise=True, guard_bits=8, mu_lms=mu), x, d).scores
        for mu in (0.5, 0.001)
    )
    assert quick.erle_db > slow.erle_db + 4
    assert quick.frozen_erle_db < slow.frozen_erle_db - 2


def test_the_frozen_score_is_that_of_the_weights_at_each_stretch_s_start(study):
    design, d = PAPER.replace(mu_lms=0.02, mu_ssslms=0.1), ECHO + HISS
    scores, sample = study(design, X, d).scores, design.formats.sample
    x, d = (stimuli.to_codes(signal, sample) for signal in (X, d))
    starts = np.arange(18_000, SAMPLES, 1500)
    _, weights = CompiledModel(design).trace(x, d, starts)
    frozen = [
        np.convolve(x, w * design.formats.weight.lsb)[start : start + 1500]
        for start, w in zip(starts, weights, strict=True)
    ]
    expected = 10 * np.log10(np.var(d[18_000:]) / np.var(d[18_000:] - np.concatenate(frozen)))
    assert scores.frozen_erle_db == pytest.approx(expected, abs=0.1)
    assert scores.erle_db > expected + 0.3


@pytest.mark.parametrize("job", ["identify", "noise"])
def test_beside_a_wanted_signal_it_says_how_much_was_removed_and_advises_truly(study, job):
    talker = speech_like(0.1)(np.random.default_rng(0), (SAMPLES, 1))[:, 0]
    design, d = PAPER.replace(job=job), ECHO + talker
    found = study(design, X, d)
    before, after = (
        true_gain_db(each, X, d, talker, "e") for each in (design, found.advised_design)
    )
    assert "unrelated" not in found.topics
    assert ("unexplained" in found.topics) == (job == "identify")
    assert found.review.performance.removed_db == pytest.approx(before, abs=2.5)
    assert after > before + 6


@pytest.mark.parametrize("ppm", [-400, 30])
def test_drift_is_measured(study, ppm):
    frequencies, phases = RNG.uniform(0, 2.5, (2, 200, 1))

    def sampled(times):
        return 0.01 * np.sin(frequencies * times + 2.5 * phases).sum(0)

    times = np.arange(SAMPLES)
    found = study(PAPER, sampled(times), 0.5 * sampled((times - 30) * (1 - ppm * 1e-6)) + HISS)
    assert "drift" in found.topics
    assert found.review.performance.drift_ppm == pytest.approx(ppm, abs=0.5)


def test_a_faint_echo_far_behind_the_first_gets_its_taps(study):
    found = study(PAPER, X, ECHO + 0.006 * np.r_[np.zeros(230), X[:-230]] + HISS / 4)
    assert found.topics[0] == "tail"
    assert found.advised_design.bulk_delay + found.advised_design.taps > 230


def test_one_file_for_both_is_named_and_never_made_a_wire(study):
    noisy = TONE + 1.4 * X
    assert study(PAPER, noisy, noisy).topics == ["same"]
    given = PAPER.replace(bulk_delay=1, input_rms=0.18)
    advised = study(given, noisy, noisy).advised_design
    assert (advised.job, advised.bulk_delay) == ("enhance", 1)
    before, after = (true_gain_db(each, noisy, noisy, TONE, "y") for each in (given, advised))
    assert after > max(before, 15)


def test_an_enhancer_s_delay_outlasts_the_memory_of_its_noise(study):
    noisy = TONE + np.convolve(X, np.ones(12) / 12**0.5)[:SAMPLES]
    advised = study(PAPER.replace(job="enhance"), noisy, noisy).advised_design
    assert 8 <= advised.bulk_delay <= 32
    assert true_gain_db(advised, noisy, noisy, TONE, "y") > 10


def test_x_at_twice_the_rate_of_d_is_named(study):
    symbols = stimuli.pam(RNG, 6000, stimuli.PAM4)
    x = resample_poly(channels.through(symbols, links.proakis_a()), 2, 1)
    assert "2 samples for each" in study(load_design("equaliser"), x, symbols).message("rate")
    assert study(PAPER, resample_poly(X, 3, 1)[:SAMPLES], ECHO).topics == ["rate"]


SPEECH, HUM = "noise_under_speech.wav:", "hum.csv:"


@pytest.mark.signoff
@pytest.mark.parametrize(
    ("preset", "keys", "files", "output", "topic"),
    [
        ("paper", [], (SPEECH + "0", SPEECH + "1", SPEECH + "2"), "e", "unexplained"),
        ("paper", [], (HUM + "ref", HUM + "ecg", HUM + "clean"), "e", "offset"),
        ("paper", ["bulk_delay=1"], [f"tone_in_noise.npy:{n}" for n in "001"], "y", "same"),
    ],
)
def test_advice_on_the_cases_never_lowers_the_true_result(
    study, test_data, preset, keys, files, output, topic
):
    design = load_design(preset, keys)
    x, d, clean = (read_signal(f"{test_data}/cases/{name}").values for name in files)
    found = study(design, x, d)
    assert topic in found.topics and "unrelated" not in found.topics
    before, after = (
        true_gain_db(each, x, d, clean, output) for each in (design, found.advised_design)
    )
    assert after >= before


@pytest.mark.parametrize(
    ("channel", "topic"), [(2, "offset"), pytest.param(3, "drift", marks=pytest.mark.signoff)]
)
def test_the_echo_cases_are_diagnosed(study, test_data, channel, topic):
    x, d = (
        read_signal(f"{test_data}/cases/echo_offset_drift.wav:{n}").values for n in (0, channel)
    )
    design = load_design("echo").replace(taps=256)
    assert topic in study(design, x[:48_000], d[:48_000]).topics
