import math

import numpy as np
import pytest
from ssslms.design import Design, load_design
from ssslms.golden.expected import expect
from ssslms.golden.model import Model
from ssslms.signals.scenario import Load, Read, Reset, Restart, Samples
from ssslms.signoff.soak.events import soak_events
from ssslms.sim.scenarios import catalogue, named_scenario


def named(design, seed=0, length="normal"):
    return {scenario.name: scenario for scenario in catalogue(design, seed, length)}


def codes(scenario):
    return np.concatenate([e.d for e in scenario.events if isinstance(e, Samples)]).tolist()


def test_a_seed_decides_every_scenario():
    first, again, other = (named(Design(taps=4), seed, "quick") for seed in (1, 1, 2))
    assert all(codes(first[name]) == codes(again[name]) != codes(other[name]) for name in first)


@pytest.mark.parametrize(
    ("preset", "extra"),
    [
        ("equaliser", {"slicer", "tones", "idle_link"}),
        ("fast", {"tones"}),
        ("radio", {"slicer", "idle_link", "blind_start", "carrier"}),
        ("serdes", {"slicer", "tones", "idle_link", "feedback"}),
        ("wide", {"tones", "turns", "beats"}),
        ("crosstalk", {"each_input"}),
        ("echo", {"offsets", "double_talk", "uncertainty", "regressors"}),
    ],
)
def test_each_option_adds_its_scenario(preset, extra):
    plain = named(Design(taps=4), length="quick")
    assert named(load_design(preset, ["taps=4"]), length="quick").keys() - plain.keys() == extra


def test_a_core_with_no_weight_access_gets_no_reads_or_loads():
    for scenario in catalogue(Design(taps=4, weight_access=False), length="quick"):
        assert not any(isinstance(event, Read | Load) for event in scenario.events)


@pytest.mark.parametrize("name", ["sparse_channel", "dispersive_channel"])
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"bulk_delay": 300},
        {"reference_delay": 90, "inputs": 2},
        {"complex": True, "samples_per_symbol": 2, "update_every": 3},
    ],
)
def test_the_channel_scenarios_converge_whatever_the_delays(name, keys):
    design = Design(taps=16, **keys)
    answers = [a for a in expect(design, named(design)[name].events) if a.outputs]
    y, e = (getattr(answers[-1].outputs, field)[-200:].astype(float) for field in "ye")
    assert np.sum(y**2) > 300 * np.sum(e**2)


def test_the_soak_has_its_length_and_no_reset():
    events = list(soak_events(Design(taps=4), 50_000, 0))
    assert sum(len(event.d) for event in events if isinstance(event, Samples)) == 50_000
    assert not any(isinstance(event, Reset) for event in events)


@pytest.mark.parametrize("keys", [{}, {"taps": 2}, {"taps": 8, "input_rms": 0.02}])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("slip", [-1, 1])
def test_a_count_that_is_one_out_shows_even_where_its_effect_is_least(keys, seed, slip):
    gears = list(range(100, 800, 100))
    design = Design(**keys, gear_shifts=[*gears, 800], leak=2**-14, leak_period=950)
    events = named_scenario(design, "counters", seed, "normal", None).events

    def seen(core):
        return [(a.outputs and a.outputs.y.tolist(), a.weights) for a in expect(core, events)]

    assert seen(design) != seen(design.replace(gear_shifts=[*gears, 800 + slip]))
    assert seen(design) != seen(design.replace(leak_period=950 + slip))


def exact_gains(design, length):
    model, seen = Model(design), set()
    for event in named_scenario(design, "gain_codes", 0, length, None).events:
        if isinstance(event, Samples):
            model.process(event.x, event.d, event.controls)
            seen |= set(getattr(model, "exact_mu_e", ()))
        elif isinstance(event, Restart):
            model.restart()
    return seen


def half_codes(gains):
    return {math.floor(2 * gain) / 2 for gain in gains}


@pytest.mark.parametrize("keys", [[], ["complex=true"]])
def test_a_quick_run_crosses_each_rail_of_the_gain(keys):
    design = load_design("paper", ["taps=4", *keys])
    top = design.formats.gain_lms.max
    assert {top, top + 0.5, ~top, ~top + 0.5} <= half_codes(exact_gains(design, "quick"))


@pytest.mark.parametrize(
    "core", ["paper", "anc", pytest.param("echo bulk_delay=5", marks=pytest.mark.signoff)]
)
def test_the_gain_lands_beside_each_rail_whatever_the_step(core):
    preset, *keys = core.split()
    design = load_design(preset, keys)
    gains = exact_gains(design, "normal")
    top, seen = design.formats.gain_lms.max, half_codes(gains)
    one_bit_away = {rail ^ 1 << bit for rail in (top, ~top) for bit in range(top.bit_length())}
    assert len(one_bit_away & seen) >= 0.8 * len(one_bit_away)
    assert {top + 0.5, ~top} <= seen
    if design.structure.step.follows_level:
        past_ties = {float(gain % 2) - 0.5 for gain in gains if abs(gain) < top}
        assert {2.0**-bit for bit in range(2, 13)} <= past_ties
