"""What the arithmetic is for. test_twin.py ties the two models together."""

from fractions import Fraction

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design
from ssslms.golden.arithmetic import round_half_even, round_half_up
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.model import Model
from ssslms.golden.references import Nlms
from ssslms.signals import channels, stimuli
from ssslms.signals.metrics import erle_db
from ssslms.signals.scenario import Controls
from ssslms.sim.scenarios.conversation import conversation

both_models = pytest.mark.parametrize("model_class", [Model, CompiledModel])


@both_models
def test_the_example_in_the_docs(model_class):
    model = model_class(Design(taps=2, mu_lms=0.3, mu_ssslms=0.9))
    outputs, weights = model.trace([1000, -701, 333, -1500], [-500, 777, -300, 900], [1, 2, 3, 4])
    assert outputs.y.tolist() == [0, 25, -13, 74]
    assert outputs.e.tolist() == [-500, 752, -287, 826]
    assert weights.tolist() == [[-580, 0], [-646, 0], [-757, 233], [-960, 247]]


@pytest.mark.parametrize("bits", range(-2, 5))
def test_the_roundings_are_those_of_exact_fractions(bits):
    for value in range(-40, 41):
        exact = value / Fraction(2) ** bits
        assert round_half_even(value, bits) == round(exact)
        assert round_half_up(value, bits) == (exact + Fraction(1, 2)) // 1


@both_models
def test_ties_do_not_make_a_weight_drift(model_class):
    """Every update here is ±1.5 LSB, which rounding ties upwards would turn into +2 and −1."""
    model = model_class(Design(taps=1, update="lms", mu_lms=2**-4))
    _, weights = model.trace([6] * 200, [1024, -1024] * 100, [1, 200])
    assert weights.ravel().tolist() == [2, 0]


@both_models
@pytest.mark.parametrize("sign", [1, -1])
def test_a_weight_stops_at_its_rail_and_comes_back(model_class, sign):
    model = model_class(Design(taps=1, update="lms", mu_lms=0.5))
    _, weights = model.trace([256] * 300, [sign * 1500] * 300, range(301))
    towards_rail = sign * weights.ravel()
    assert np.all(np.diff(towards_rail) >= 0) and towards_rail[-1] > 0.97 * 2**15
    assert model.saturations.flags == 0b1000
    assert abs(model.process([1024] * 200, [512] * 200).e[-1]) <= 1


@both_models
def test_the_lowest_weight_times_the_lowest_sample_keeps_its_sign(model_class):
    model = model_class(Design(taps=1, lms_period=0, initial_weights=[-2]))
    outputs = model.process([-2048], [-2048])
    assert (outputs.y[0], outputs.e[0]) == (2047, -2048)
    assert model.read(0) > -(2**15)
    assert (model.saturations.y, model.saturations.e, model.saturations.weight) == (1, 1, 0)


@pytest.mark.parametrize("preset", ["paper", "fast", "echo", "equaliser", "crosstalk"])
def test_the_blocks_sizes_change_nothing(preset):
    rng, design = np.random.default_rng(0), load_design(preset, ["taps=20", "bulk_delay=3"])
    x, d = conversation(rng, design, 140_000)
    whole, pieces = CompiledModel(design), CompiledModel(design)
    cuts = [0, 1, 1, 2, *np.sort(rng.integers(2, len(d), 30))]
    blocks = zip(np.split(x, cuts), np.split(d, cuts), strict=True)
    e = np.concatenate([pieces.process(*block).e for block in blocks])
    assert np.array_equal(e, whole.process(x, d).e)
    assert np.array_equal(pieces.weights, whole.weights)
    assert pieces.saturations == whole.saturations


def test_an_update_lands_update_delay_samples_later_unless_a_load_drops_it():
    design = load_design("fast")
    delay, x = design.timing.update_delay, np.full(30, 1000)
    frozen_after_one = Controls(freeze=np.arange(30) > 0)
    weights = CompiledModel(design).trace(x, x, [delay, delay + 1], frozen_after_one)[1]
    assert weights[0, 0] == 0 < weights[1, 0]
    model = CompiledModel(design)
    model.process(x[:1], x[:1])
    model.load(5, 0)
    model.process(x, x, Controls(freeze=1))
    assert not model.weights.any()


def test_a_leak_takes_its_share_once_a_period():
    design = Design(taps=1, leak=1 / 8, leak_period=10, initial_weights=[1])
    weights = CompiledModel(design).trace([0] * 20, [0] * 20, [9, 10, 19, 20])[1]
    assert (weights.ravel() * design.formats.weight.lsb).tolist() == [1, 7 / 8, 7 / 8, 49 / 64]


@pytest.mark.parametrize("model", [Model, CompiledModel])
def test_a_leak_takes_its_share_of_either_sign_even_where_that_is_less_than_a_code(model):
    start = np.array([1.5, 0.1, 0.003, 2**-12, 0])
    start = np.r_[start, -start]
    design = Design(taps=10, guard_bits=0, leak=2**-12, leak_period=1, initial_weights=list(start))
    at, silence = np.array([1024, 4096]), np.zeros(4096, int)
    weights = model(design).trace(silence, silence, at)[1]
    exact = np.outer((1 - 2**-12) ** at, design.initial_codes)
    assert weights == pytest.approx(exact, abs=3, rel=0.002)


@pytest.mark.parametrize("model", [Model, CompiledModel])
@pytest.mark.parametrize("guard_bits", [3, 8, 12])
def test_guard_bits_leave_a_leak_within_a_code_of_the_coefficient(model, guard_bits):
    start = [1.5, -1.5, 0.1, -0.1, 0.003, -0.003]
    design = Design(taps=6, guard_bits=guard_bits, leak=2**-8, leak_period=1, initial_weights=start)
    at, silence = np.array([256, 1024, 4096]), np.zeros(4096, int)
    coefficients = model(design).trace(silence, silence, at)[1] >> guard_bits
    exact = np.outer((1 - 2**-8) ** at, design.initial_codes) / 2**guard_bits
    assert coefficients == pytest.approx(exact, abs=1.5)
    assert not coefficients[-1].any()


def test_a_leak_brings_every_weight_to_zero_and_none_past_it():
    start = np.arange(-128, 128) / 64
    design = Design(taps=256, weight_bits=8, guard_bits=0, leak=2**-6, leak_period=1)
    model = CompiledModel(design.replace(initial_weights=list(start)))
    weights = model.trace([0] * 600, [0] * 600, range(601))[1]
    assert (weights * start >= 0).all()
    assert not weights[-1].any()


def test_a_gear_shift_halves_the_step():
    design = Design(taps=1, update="lms", mu_lms=2**-6, gear_shifts=[1, 2], guard_bits=0)
    weights = CompiledModel(design).trace([1024] * 3, [2040] * 3, range(4))[1]
    assert np.diff(weights.ravel()) == pytest.approx([128, 64, 32], abs=1)


@pytest.mark.parametrize("level", [0.25, 0.02])
def test_normalised_lms_follows_floating_point_nlms_at_any_level(level):
    rng = np.random.default_rng(1)
    design = Design(update="lms", normalise=True, sample_bits=16, guard_bits=6, input_rms=level)
    x = rng.normal(0, level, 600)
    d = channels.received(rng, x, channels.dispersive(rng, 64), 40)
    sample = design.formats.sample
    e = CompiledModel(design).process(*(stimuli.to_codes(v, sample) for v in (x, d))).e * sample.lsb
    reference = Nlms(64, design.steps.mu_lms, level**2).process(x, d)[1]
    assert erle_db(reference, e - reference) > 25


@both_models
@pytest.mark.parametrize(
    ("block", "message"),
    [
        (([0.5], [0]), "x must hold integer codes"),
        (([0], [2048]), "d must hold integer codes from -2048 to 2047"),
        (([0, 0], [0]), "shape"),
        (([0, 0], [0, 0], [2, 1]), "rising sample counts from 0 to 2"),
    ],
)
def test_bad_input_is_refused(model_class, block, message):
    with pytest.raises(InputError, match=message):
        model_class(Design()).trace(*(*block, ())[:3])
