from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from ssslms.design import Design, load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.kernel import logarithm
from ssslms.golden.model import Model
from ssslms.golden.steps.logarithm import log2
from ssslms.signals.scenario import Controls
from ssslms.signoff.random_designs.draw import random_design
from ssslms.sim.scenarios.conversation import conversation


def random_block(rng, design):
    count = int(rng.integers(0, 60))
    sample, mu_top = design.formats.sample, 2**design.structure.step.mu_bits
    shape = (count, design.structure.lines.columns + design.parts)
    if rng.random() < 0.25:
        codes = rng.choice([sample.min, sample.max, 0, -1], shape)
    else:
        codes = rng.integers(sample.min, sample.max + 1, shape) >> rng.integers(0, sample.bits - 1)
    controls = Controls()
    if rng.random() < 0.5:
        controls = Controls(
            revert_to_lms=rng.random(count) < 0.2,
            freeze=rng.random(count) < 0.2,
            train=rng.random(count) < 0.5,
            mu_lms=rng.integers(0, mu_top, count) >> rng.integers(0, 16, count),
            mu_ssslms=rng.integers(0, mu_top),
            warmup=rng.integers(0, 100),
            lms_period=rng.integers(0, 5),
        )
    d = codes[:, -2:] if design.complex else codes[:, -1]
    return codes[:, : -design.parts], d, controls


def run_both(plain, compiled, *block):
    (expected, expected_weights), (got, weights) = plain.trace(*block), compiled.trace(*block)
    np.testing.assert_equal(asdict(got), asdict(expected))
    np.testing.assert_array_equal(weights, expected_weights)
    np.testing.assert_array_equal(compiled.weights, plain.weights)
    assert compiled.saturations == plain.saturations
    return got


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_the_compiled_model_equals_the_plain_one(seed):
    rng = np.random.default_rng(seed)
    design = random_design(rng, max_taps=80)
    weight = design.formats.weight
    plain, compiled = Model(design), CompiledModel(design)
    for _ in range(6):
        x, d, controls = random_block(rng, design)
        at = np.sort(rng.integers(0, len(d) + 1, rng.integers(0, 3)))
        run_both(plain, compiled, x, d, at, controls)
        event = rng.choice(["load", "load", "restart", "reset", "clear_flags", None, None, None])
        arguments = []
        if event == "load":
            code = rng.choice([weight.min, weight.max, rng.integers(weight.min, weight.max)])
            arguments = [int(rng.integers(0, design.weight_count + 1)), int(code)]
        for model in (plain, compiled) if event else ():
            getattr(model, event)(*arguments)


@pytest.mark.parametrize(
    ("keys", "samples"),
    [
        ({"taps": 9}, 12_000),
        (
            {"job": None, "taps": 3, "inputs": 2, "sample_bits": 24, "slicer_levels": [-0.2, 0.3]},
            4500,
        ),
    ],
)
def test_both_protect_alike(keys, samples, monkeypatch):
    monkeypatch.setattr("ssslms.golden.compiled._CHUNK", 640)
    rng, design = np.random.default_rng(0), load_design("echo").replace(**keys)
    x, d = conversation(rng, design, samples)
    controls = Controls(freeze=rng.random(samples) < 0.02, train=rng.random(samples) < 0.98)
    at = np.arange(0, samples, 64)
    outputs = run_both(Model(design), CompiledModel(design), x, d, at, controls)
    assert np.count_nonzero(np.diff(outputs.protecting)) >= 3


@pytest.mark.parametrize("weight", [-128, 127.99])
def test_both_sum_terms_that_overflow_a_32_bit_word(weight):
    design = Design(
        taps=300, sample_bits=16, weight_int_bits=8, normalise=True, initial_weights=[weight] * 300
    )
    x = np.random.default_rng(0).integers(-32768, -32760, 400)
    outputs = run_both(Model(design), CompiledModel(design), x, x // 2, [300])
    assert set(outputs.y) == {32767 if weight < 0 else -32768}


def test_both_take_the_same_logarithm_on_each_side_of_every_step():
    compiled = njit(lambda value: logarithm.log2(value))
    steps = {top << octave >> 5 for top in range(32, 64) for octave in range(63)}
    for value in (step - below for step in steps for below in (0, 1)):
        assert compiled(value) == log2(value)


@pytest.mark.parametrize("update_every", [1, 3])
def test_both_give_the_protection_no_error_on_an_idle_link(update_every):
    keys = {"job": None, "taps": 3, "slicer_levels": [-0.25, 0.25], "dc_block": False}
    design = load_design("echo").replace(**keys, update_every=update_every)
    x = np.random.default_rng(0).integers(4000, 9000, 500)
    d = np.where(np.arange(500) % 150 < 100, 8192, x)
    run_both(Model(design), CompiledModel(design), x, d, [])
