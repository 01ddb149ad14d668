import numpy as np
import pytest
from ssslms.design import Design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.lms_variants import LmsVariant
from ssslms.golden.references import Lms, Nlms
from ssslms.golden.theory import wiener_equaliser
from ssslms.jobs import job_of
from ssslms.signals import iq, links, stimuli


def test_with_no_option_it_is_lms_or_nlms():
    rng = np.random.default_rng(0)
    x, d = rng.normal(size=(300, 2)), rng.normal(size=300)
    for plain, delta in ((Lms(5, 0.02, inputs=2), None), (Nlms(5, 0.02, 0.5, inputs=2), 0.5)):
        variant = LmsVariant(5, 0.02, delta=delta, inputs=2)
        y = np.r_[variant.process(x[:77], d[:77]).y, variant.process(x[77:], d[77:]).y]
        np.testing.assert_allclose(y, plain.process(x, d).y)
        np.testing.assert_allclose(variant.weights, plain.weights)


@pytest.mark.parametrize(
    ("signs", "change"),
    [
        ("none", (3 - 4j) * (-2 - 5j)),
        ("error", (1 - 1j) * (-2 - 5j)),
        ("data", (3 - 4j) * (-1 - 1j)),
        ("both", (1 - 1j) * (-1 - 1j)),
    ],
)
def test_only_the_last_sample_of_each_turn_adapts(signs, change):
    variant = LmsVariant(1, 0.5, signs=signs, update_every=3, is_complex=True)
    variant.process([1, 1], [1, 1])
    variant.process([-2 + 5j, 7], [3 - 4j, 7])
    assert variant.weights == [0.5 * change]


@pytest.mark.parametrize(
    "keys",
    [
        {"signs": "error"},
        {"signs": "data", "update_every": 3},
        {"signs": "both", "complex": True},
        {"update": "lms", "complex": True, "samples_per_symbol": 2, "inputs": 2},
    ],
    ids=str,
)
def test_a_core_with_long_words_follows_its_reference(keys):
    design = Design(taps=4, sample_bits=20, weight_bits=28, **keys)
    job, rng = job_of(design), np.random.default_rng(0)
    trial = job.trial(rng, job.built_in_response(4, 0), 40, 120)
    model = CompiledModel(design)
    model.process(*trial.codes(design.formats.sample))
    shared = design.model_dump(include={"signs", "inputs", "samples_per_symbol"})
    every = design.structure.schedule.update_every
    variant = LmsVariant(
        4, design.steps.mu_lms, update_every=every, is_complex=design.complex, **shared
    )
    variant.process(trial.x, trial.d)
    weights = iq.joined_columns(model.weights * design.formats.weight.lsb, design.parts)
    assert np.linalg.norm(weights - variant.weights) < 0.03 * np.linalg.norm(weights)


def test_feedback_and_a_carrier_loop_settle_on_the_wiener_solution():
    rng, pulse = np.random.default_rng(0), np.array([0.3, 0.7j, 1, 0.8, -0.6j, 0.5, 0.4, 0.1])
    symbols = stimuli.qam(rng, 40_000)
    x = links.modulated(symbols, pulse, 2) * links.carrier(80_000, 2e-4)
    x += iq.joined(rng.normal(0, 0.05, (80_000, 2)))
    shape = {"samples_per_symbol": 2, "feedback_taps": 2}
    variant = LmsVariant(4, 0.02, is_complex=True, carrier=True, **shape)
    e = variant.process(x, np.r_[0, symbols[:-1]]).e
    best = wiener_equaliser(pulse, 4, 1, symbol_power=10 / 64, noise_power=0.005, **shape)
    assert np.mean(iq.squares(e[-10_000:])) == pytest.approx(best.mse, rel=0.08)
    np.testing.assert_allclose(variant.weights[4:], best.weights[4:], atol=0.05)
