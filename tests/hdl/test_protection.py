"""The protected core against the model, over conversations long enough for its averages."""

from itertools import count, pairwise

import numpy as np
import pytest
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.signals.scenario import Controls, Load, Read, Restart, Samples, Scenario, Traffic
from ssslms.signoff.random_designs.draw import random_design
from ssslms.sim.harness.harness import Harness
from ssslms.sim.scenarios.conversation import conversation


def scenario(design, samples, seed):
    """Events come every few hundred samples, so that they meet the protection in every state."""
    rng = np.random.default_rng(seed)
    x, d = conversation(rng, design, samples)
    assert 0 < CompiledModel(design).process(x, d).protecting.mean() < 1
    whole = Samples(
        x, d, Controls(freeze=rng.random(samples) < 0.02, train=rng.random(samples) < 0.9)
    )
    cuts = np.unique([0, *rng.integers(0, samples, samples // 100), samples])
    events = []
    for start, end in pairwise(cuts):
        address = int(rng.integers(design.total_taps))
        events += [whole[start:end], Read((address,)) if rng.random() < 0.97 else Load(address, 5)]
    return Scenario("conversation", (*events, Read(), Restart(), whole[:1500], Read()), Traffic())


def check(design, simulator, samples, seed=0):
    with Harness(design, simulator) as harness:
        outcome = harness.play(harness.prepare(scenario(design, samples, seed)))
    assert outcome.passed, outcome.failure


def test_a_protected_core_follows_the_model(simulator):
    check(load_design("echo", ["taps=7", "lanes=2"]), simulator("verilator"), 40_000)


@pytest.mark.signoff
def test_the_echo_preset_follows_the_model(simulator):
    check(load_design("echo"), simulator("verilator"), 40_000)


@pytest.mark.signoff
@pytest.mark.parametrize("seed", range(8))
def test_any_protected_core_follows_the_model(seed, simulator):
    rng = np.random.default_rng(seed)
    design = next(drawn for _ in count() if (drawn := random_design(rng)).protect)
    design = design.replace(weight_access=True, registers=False)
    check(design, simulator("verilator"), 50_000, seed)
