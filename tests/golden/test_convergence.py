"""Short forms of bench/convergence.py and bench/links.py."""

import numpy as np
import pytest
from ssslms.design import Design, load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.theory import wiener_equaliser
from ssslms.signals import channels, links, metrics, stimuli
from ssslms.signals.scenario import Controls


def codes(design, *signals):
    return [stimuli.to_codes(signal, design.formats.sample) for signal in signals]


def misalignments(design, kind, seed, at, level=1):
    rng = np.random.default_rng(seed)
    response, x = kind(rng, design.taps), level * stimuli.pam(rng, at[-1])
    d = channels.received(rng, x, response, 40)
    weights = CompiledModel(design).trace(*codes(design, x, d), at)[1] * design.formats.weight.lsb
    return np.array([metrics.misalignment_db(row, response) for row in weights])


@pytest.mark.parametrize("taps", [1, 64, 1024])
@pytest.mark.parametrize("update", ["lms", "ssslms", "blend"])
@pytest.mark.parametrize("architecture", ["parallel", "pipelined"])
def test_default_steps_converge_at_the_level_and_6_db_above(taps, update, architecture):
    design = Design(taps=taps, update=update, architecture=architecture)
    for kind in (channels.sparse, channels.dispersive):
        for level in (1, 2):
            assert misalignments(design, kind, 1, [max(50 * taps, 5000)], level)[0] < -30


def test_fast_is_nearly_as_quick_as_paper():
    at = np.arange(16, 3000, 16)
    for seed in range(8):
        paper, fast = (
            at[misalignments(load_design(name), channels.sparse, seed, at) <= -30][0]
            for name in ("paper", "fast")
        )
        assert fast <= 1.3 * paper


def equalise(x, sent):
    """The error of y and the number of wrong decisions after 5,000 training symbols."""
    design = load_design("equaliser")
    x, sent = codes(design, x, sent)
    outputs = CompiledModel(design).process(x, sent, Controls(train=np.arange(len(x)) < 5020))
    error = (sent[5000:-20] - outputs.y[5020:]) * design.formats.sample.lsb
    return error, np.count_nonzero(sent[5000:-20] != outputs.decision[5020:])


MULTIPATH = links.multipath({0: 0.3, 5: 1, 12: -0.35})


@pytest.mark.parametrize("response", [links.proakis_a(), links.raised_cosine(3.1), MULTIPATH])
@pytest.mark.parametrize("gain", [0.6, 1, 1.4])
def test_the_equaliser_comes_within_1_db_of_wiener(response, gain):
    rng = np.random.default_rng(1)
    sent = stimuli.pam(rng, 105_000, stimuli.PAM4)
    error, wrong = equalise(channels.received(rng, sent, gain * response, 30), sent)
    best = wiener_equaliser(response, 64, 20, symbol_power=5 / 64, noise_power=5 / 64_000)
    assert metrics.ratio_db(np.mean(error[-25_000:] ** 2), best.mse) < 1
    assert wrong < 10


@pytest.mark.parametrize("change", [-0.3, 0.3])
def test_the_equaliser_holds_lock_while_the_main_path_drifts(change):
    rng = np.random.default_rng(1)
    sent = stimuli.pam(rng, 120_000, stimuli.PAM4)
    ramp = change * np.clip(np.arange(-20_000, 100_000) / 100_000, 0, 1)
    x = channels.received(rng, sent, MULTIPATH, 30) + links.drift(sent, MULTIPATH, 5, ramp)
    assert equalise(x, sent)[1] < 10


@pytest.mark.parametrize("sources", [[0, 1, 2], [0, 1, 1], [0, 1, 3]], ids=str)
def test_crosstalk_falls_to_the_noise_with_independent_identical_or_silent_inputs(sources):
    rng, design = np.random.default_rng(1), load_design("crosstalk")
    x = np.pad(stimuli.pam(rng, (100_000, 3)), ((0, 0), (0, 1)))[:, sources]
    clean = channels.through(x, channels.dispersive(rng, 192, norm=0.3))
    noise = stimuli.noise_below(rng, clean, 40)
    model = CompiledModel(design)
    e = model.process(*codes(design, x, clean + noise)).e * design.formats.sample.lsb
    assert metrics.erle_db(e[-25_000:], noise[-25_000:]) < 2
    assert np.abs(model.weights).max() * design.formats.weight.lsb < 0.1
