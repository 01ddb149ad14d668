"""A pipelined core on constants, tones and idle patterns: short forms of bench/links.py."""

from dataclasses import asdict

import numpy as np
import pytest
from ssslms.design import Design, load_design
from ssslms.design.structure import BackedOff
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.model import Model
from ssslms.signals import channels, links, stimuli
from ssslms.signals.scenario import Controls, Samples
from ssslms.sim.scenarios import named_scenario


def process(design, x, d, controls=None):
    codes = (stimuli.to_codes(signal, design.formats.sample) for signal in (x, d))
    return CompiledModel(design).process(*codes, controls)


def wrong_decisions(x, sent, training=5000):
    design = load_design("equaliser")
    controls = Controls(train=np.arange(len(x)) < training + 20)
    decisions = process(design, x, sent, controls).decision * design.formats.sample.lsb
    return np.count_nonzero(decisions[training + 20 :] != sent[training:-20])


def idle_link(response, pattern, start):
    rng = np.random.default_rng(1)
    sent = stimuli.pam(rng, start + 17_000, stimuli.PAM4)
    noise = stimuli.noise_below(rng, channels.through(sent, response), 30)
    sent[start : start + 10_000] = np.resize(pattern, 10_000) / 8
    return channels.through(sent, response) + noise, sent


@pytest.mark.parametrize("pattern", [[3], [-1], [3, -3], [1, -1], [3, 1], [3, 3, -3]], ids=str)
@pytest.mark.parametrize("gain", [0.7, 1.4])
def test_the_equaliser_rides_through_an_idle_pattern_at_any_time(pattern, gain):
    for response in (links.raised_cosine(3.1), links.multipath({0: 1, 7: 0.4, 19: -0.2})):
        for start in (5000, 9000, 20_000):
            assert wrong_decisions(*idle_link(gain * response, pattern, start)) == 0


@pytest.mark.parametrize("pattern", [[3], [1, -1]], ids=str)
def test_an_idle_pattern_at_the_end_of_training_undoes_none_of_it(pattern):
    x, sent = idle_link(1.4 * links.raised_cosine(3.1), pattern, 5000)
    assert wrong_decisions(x, sent, training=15_000) == 0


def test_the_equaliser_rides_through_a_recorded_run(test_data):
    assert wrong_decisions(*np.load(test_data / "cases" / "idle_run.npy").T) == 0


@pytest.mark.parametrize("update", ["lms", "ssslms", "blend"])
@pytest.mark.parametrize(
    "keys",
    [{}, {"taps": 16}, {"taps": 512}, {"input_rms": 0.05}, {"normalise": True}],
    ids=str,
)
def test_a_constant_or_a_tone_leaves_the_error_as_it_was(keys, update):
    design, rng = load_design("fast").replace(update=update, **keys), np.random.default_rng(1)
    start, response = 60 * design.taps, channels.dispersive(rng, design.taps, norm=0.25)
    for cycles, level in ((0, 1), (0, 2), (0.5, 1), (0.003, 1), (0.05, 1), (0.31, 1), (0.31, 2)):
        x, tone = stimuli.pam(rng, start + 5000) / 0.35, np.cos(2 * np.pi * cycles * np.r_[:4000])
        x[start : start + 4000] = tone / np.sqrt(np.mean(tone**2))
        x *= level * design.input_rms
        d = channels.through(x, response) + rng.normal(0, 0.003, len(x))
        e = np.abs(process(design, x, d).e)
        assert e[start:].max() < 2 * e[start - 500 : start].max()


@pytest.mark.parametrize("update", ["lms", "ssslms", "blend"])
@pytest.mark.parametrize("normalise", [False, True])
def test_it_converges_on_a_constant_in_one_input_of_several(update, normalise):
    design = load_design("fast").replace(taps=32, inputs=4, update=update, normalise=normalise)
    x = np.tile([0, 0, 0, 0.35], (6000, 1))
    assert np.abs(process(design, x, 2 * x[:, -1]).e[-1000:]).max() < 16


def test_only_a_core_that_needs_a_guard_has_one():
    equaliser = load_design("equaliser")
    assert isinstance(equaliser.structure.step, BackedOff) and equaliser.structure.idle
    for architecture in ("parallel", "folded"):
        structure = equaliser.replace(architecture=architecture).structure
        assert not isinstance(structure.step, BackedOff) and structure.idle
    assert not load_design("fast").structure.idle
    timid = Design(architecture="pipelined", mu_lms=2**-12, mu_ssslms=2**-12)
    assert not isinstance(timid.structure.step, BackedOff)


@pytest.mark.parametrize("name", ["tones", "idle_link"])
@pytest.mark.parametrize("keys", [{"taps": 13}, {"taps": 3, "inputs": 2, "sample_bits": 20}])
def test_both_models_guard_alike(name, keys):
    design = load_design("equaliser").replace(**keys)
    plain, compiled = Model(design), CompiledModel(design)
    for event in named_scenario(design, name, 0, "normal", None).events:
        if isinstance(event, Samples):
            block = event.x, event.d, event.controls
            np.testing.assert_equal(asdict(compiled.process(*block)), asdict(plain.process(*block)))
            np.testing.assert_array_equal(compiled.weights, plain.weights)
