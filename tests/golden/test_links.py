"""Complex samples, signs, turns and the receiver: what they learn, and that both models agree."""

from dataclasses import asdict

import numpy as np
import pytest
from ssslms.design import Design, load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.model import Model
from ssslms.signals.scenario import Controls
from ssslms.signals.stimuli import PAM4, to_codes


def codes(values, design, columns=None):
    """A row for each symbol, with I before Q."""
    parts = np.asarray(values, complex).view(float) if design.complex else np.real(values)
    return to_codes(parts.reshape(-1, columns) if columns else parts, design.sample_format)


def weights_of(model):
    weights = model.weights * model.design.formats.weight.lsb
    return weights.view(complex) if model.design.complex else weights


def identify(design, samples=12_000):
    """How far the weights end from a random response, in dB."""
    rng, per_symbol = np.random.default_rng(0), design.samples_per_symbol

    def draw(count):
        return rng.normal(size=count) + 1j * design.complex * rng.normal(size=count)

    x, response = 0.25 * draw(samples * per_symbol), draw(design.taps) / 8
    d = np.convolve(x, response)[per_symbol - 1 : len(x) : per_symbol]
    model, columns = CompiledModel(design), design.structure.lines.columns
    model.process(codes(x, design, columns), codes(d, design, 2 * design.complex))
    miss = np.sum(np.abs(weights_of(model) - response) ** 2)
    return 10 * np.log10(miss / np.sum(np.abs(response) ** 2))


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("update", ["lms", "ssslms", "blend"])
@pytest.mark.parametrize("architecture", ["parallel", "pipelined"])
def test_a_complex_core_learns_the_response_and_not_its_conjugate(architecture, update, normalise):
    keys = {"architecture": architecture, "update": update, "normalise": normalise}
    assert identify(Design(taps=5, complex=True, input_rms=0.25, **keys)) < -45


@pytest.mark.parametrize("per_symbol", [2, 3, 4])
def test_taps_count_samples_from_the_newest_of_a_symbol(per_symbol):
    assert identify(Design(taps=7, samples_per_symbol=per_symbol, input_rms=0.25)) < -45


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("signs", ["error", "data", "both"])
def test_signs_are_enough_with_the_derived_step(signs, is_complex):
    keys = {"signs": signs, "complex": is_complex, "architecture": "pipelined"}
    assert identify(Design(taps=16, input_rms=0.25, **keys)) < -30


def test_update_every_is_a_freeze_on_all_but_the_last_sample_of_each_turn():
    rng, plain = np.random.default_rng(0), Design(taps=4, gear_shifts=[50], guard_bits=2)
    x, d = rng.integers(-900, 900, (2, 600))
    frozen = CompiledModel(plain).process(x, d, Controls(freeze=np.arange(600) % 3 != 2))
    model = CompiledModel(plain.replace(update_every=3))
    in_parts = [model.process(x[part], d[part]).e for part in np.split(np.arange(600), [100, 101])]
    assert np.array_equal(np.concatenate(in_parts), frozen.e)
    assert not np.array_equal(CompiledModel(plain).process(x, d).e, frozen.e)


@pytest.mark.parametrize("is_complex", [False, True])
def test_feedback_takes_away_a_tail_that_one_forward_tap_cannot(is_complex):
    design = load_design("serdes").replace(
        taps=1, feedback_taps=3, reference_delay=0, complex=is_complex, input_rms=0.3
    )
    rng, tail = np.random.default_rng(0), np.array([0.4j if is_complex else 0.4, 0, -0.25])
    sent = rng.choice(PAM4, 20_000) + 1j * is_complex * rng.choice(PAM4, 20_000)
    x, columns = np.convolve(sent, [1, *tail])[: len(sent)], 2 * is_complex
    model, d = CompiledModel(design), codes(sent, design, columns)
    outputs = model.process(codes(x, design, columns), d, Controls(train=np.arange(len(x)) < 3000))
    assert np.array_equal(outputs.decision[3000:], d[3000:])
    np.testing.assert_allclose(weights_of(model), [1, *-tail], atol=0.01)


def qam_link(rng, response, symbols, cycles):
    """At two samples a symbol, and the level of `radio`."""
    x = np.convolve(symbols.repeat(2), response)[: 2 * len(symbols)]
    x *= np.exp(1j * np.pi * cycles * np.arange(len(x))) * 0.64 / np.linalg.norm(response)
    return x + rng.normal(0, 0.008, (len(x), 2)).view(complex)[:, 0]


@pytest.mark.parametrize("keys", [{}, {"architecture": "pipelined"}, {"feedback_taps": 2}])
def test_radio_locks_blind_rides_out_an_idle_link_and_locks_again(keys):
    design, rng = load_design("radio").replace(**keys), np.random.default_rng(1)
    model = CompiledModel(design)
    for response, cycles in (([1, 0, 0, 0.4j], 1e-3), ([0.7 + 0.7j, 0, -0.3, 0, 0.2], -1e-3)):
        sent = rng.choice(PAM4, 30_000) + 1j * rng.choice(PAM4, 30_000)
        sent[16_000:26_000] = sent[16_000]
        x = codes(qam_link(rng, response, sent, cycles), design, 4)
        outputs = model.process(x, np.zeros((len(x), 2), int))
        assert not outputs.locked[:2000].all()
        assert outputs.locked[15_000:].all()
        decided = (outputs.decision @ [1, 1j])[15_000:] * design.sample_format.lsb
        candidates = (
            turn * np.roll(sent, n)[15_000:] for n in range(12) for turn in 1j ** np.arange(4)
        )
        assert any(np.allclose(decided, each) for each in candidates)


@pytest.mark.parametrize("architecture", ["parallel", "folded"])
def test_an_equaliser_with_no_pipeline_holds_its_weights_on_an_idle_link(architecture):
    design, rng = (
        load_design("equaliser").replace(architecture=architecture),
        np.random.default_rng(0),
    )
    sent = np.append(rng.choice(PAM4, 6000), np.full(5000, 0.375))
    x = codes(
        np.convolve(sent, [0.3, 0.9, 0.3])[: len(sent)] + rng.normal(0, 0.01, len(sent)), design
    )
    _, (early, late) = CompiledModel(design).trace(x, codes(sent, design), [6200, len(sent)])
    assert np.array_equal(early, late)


def test_both_models_gain_and_lose_lock_alike():
    design = load_design("radio").replace(taps=5, feedback_taps=2, architecture="pipelined")
    design = design.replace(initial_weights=[1.5, 0.2, *[0] * 12])
    rng, plain, compiled = np.random.default_rng(0), Model(design), CompiledModel(design)
    sent = rng.choice(PAM4, 1800) + 1j * rng.choice(PAM4, 1800)
    x = codes(qam_link(rng, [1], sent, 2e-4), design, 4)
    x[1400:] = rng.integers(-2048, 2048, (400, 4))
    expected, got = (model.process(x, codes(sent, design, 2)) for model in (plain, compiled))
    np.testing.assert_equal(asdict(got), asdict(expected))
    assert np.array_equal(plain.weights, compiled.weights)
    assert np.count_nonzero(np.diff(got.locked)) == 2


@pytest.mark.parametrize(
    "keys",
    [{}, {"samples_per_clock": 3, "samples_per_symbol": 2}],
)
def test_a_tone_that_looks_the_same_in_every_turn_does_not_make_a_core_diverge(keys):
    design, rng = load_design("wide").replace(taps=64, **keys), np.random.default_rng(0)
    per_symbol, response = design.samples_per_symbol, rng.normal(0, 0.05, design.taps)
    turn = design.update_period * per_symbol
    for half_cycles in range(1, turn):
        # The newest sample of each turn is at a zero crossing.
        x = 0.35 * 2**0.5 * np.sin(np.pi * half_cycles / turn * np.arange(1, 2000 * turn + 1))
        d = np.convolve(x, response)[per_symbol - 1 : len(x) : per_symbol]
        d += rng.normal(0, 0.002, len(d))
        e = CompiledModel(design).process(codes(x, design, per_symbol), codes(d, design)).e
        # The core learns nothing about the samples between its turns.
        in_turn = e[design.update_period - 1 :: design.update_period]
        assert np.abs(in_turn[1000:]).max() < 100, half_cycles


@pytest.mark.parametrize(("level", "stays_locked"), [(3 / 8 - 0.06, True), (0, False)])
def test_lock_outlasts_an_idle_symbol_that_is_off_its_level_but_not_silence(level, stays_locked):
    design = Design(taps=2, slicer_levels=PAM4, blind=True, initial_weights=[1, 0])
    x = np.append(np.random.default_rng(0).choice(PAM4, 1000), np.full(4000, level))
    controls = Controls(freeze=1)
    locked = CompiledModel(design).process(codes(x, design), np.zeros(len(x), int), controls).locked
    assert (locked[1000], locked[-1]) == (1, stays_locked)
