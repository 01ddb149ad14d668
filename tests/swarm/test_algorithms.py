"""Single moves, against the paper's equations."""

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.swarm.algorithms import make_algorithm
from ssslms.swarm.engine.simd import WIDTH, uniform
from ssslms.swarm.engine.state import new_swarm, remember

PLAIN = {"mutation": False, "rerandomisation": False, "adaptive_inertia": False}


def swarm_in_flight(count=WIDTH, size=3):
    rng = np.random.default_rng(3)
    swarm = new_swarm(rng.uniform(-1, 1, (count, size)), rng)
    for _ in range(2):
        for array in (swarm.position, swarm.velocity, swarm.descent):
            array[:] = rng.uniform(-1, 1, array.shape)
        swarm.fitness[:] = rng.uniform(0, 5, len(swarm.fitness))
        remember(swarm, False)
    return swarm


def moved(method, options, swarm=None, progress=0.0):
    swarm, algorithm = swarm or swarm_in_flight(), make_algorithm(method, options)
    algorithm.move(swarm, algorithm.settings, progress)
    return swarm


def eq_7(swarm, inertia, acc1, acc2):
    draws = np.array([uniform(swarm.generator) for _ in range(2 * len(swarm.leader))])
    return (
        inertia * swarm.velocity
        + acc1 * draws[0::2] * (swarm.leader[:, None] - swarm.position)
        + acc2 * draws[1::2] * (swarm.best - swarm.position)
    )


def test_draws_are_uniform_and_independent_across_slots():
    generator = swarm_in_flight().generator
    draws = np.array([uniform(generator) for _ in range(4000)])
    assert 0 <= draws.min() < draws.max() < 1
    np.testing.assert_allclose(draws.mean(axis=0), 0.5, atol=0.02)
    np.testing.assert_allclose(12 * np.cov(draws.T), np.eye(WIDTH), atol=0.07)


@pytest.mark.parametrize(("method", "options"), [("pso", {}), ("mpso", PLAIN)])
def test_pso_follows_eqs_7_and_8(method, options):
    before = swarm_in_flight()
    after = moved(method, {"inertia": 0.3, "acc1": 1.5, "acc2": 0.4} | options)
    velocity = eq_7(before, 0.3, 1.5, 0.4)
    np.testing.assert_allclose(after.velocity, velocity, atol=1e-14)
    np.testing.assert_allclose(after.position, before.position + velocity, atol=1e-14)


def test_adaptive_inertia_favours_particles_that_improved():
    before, swarm, gain = swarm_in_flight(), swarm_in_flight(), np.linspace(-3, 3, WIDTH)
    swarm.notes[:] = swarm.fitness + gain
    after = moved("mpso", PLAIN | {"adaptive_inertia": True, "inertia_slope": 2}, swarm)
    inertia = 1 / (1 + np.exp(-gain / 2))
    np.testing.assert_allclose(after.velocity, eq_7(before, inertia, 1.2, 1.2), atol=1e-14)


@pytest.mark.parametrize(("progress", "sigma"), [(0.0, 0.03), (0.5, 0.003), (1.0, 0.0003)])
def test_mutation_shrinks_on_schedule(progress, sigma):
    still = PLAIN | {"inertia": 0, "acc1": 0, "acc2": 0, "mutation": True}
    change = moved("mpso", still, swarm_in_flight(800), progress).position
    change -= swarm_in_flight(800).position
    assert change.std() == pytest.approx(sigma, rel=0.05)
    assert abs(change.mean()) < sigma / 10


@pytest.mark.parametrize(("leader_is_new", "share"), [(1, 0.1), (0, 0.0)])
def test_rerandomisation_surrounds_a_new_leader_only(leader_is_new, share):
    still = PLAIN | {"inertia": 0, "acc1": 0, "acc2": 0, "rerandomisation": True}
    before, swarm = swarm_in_flight(2000), swarm_in_flight(2000)
    swarm.status[1] = leader_is_new
    after = moved("mpso", still, swarm)
    changed = (after.position != before.position).any(axis=0)
    assert changed.mean() == pytest.approx(share, rel=0.2)
    old, new = (s.position[:, changed] - s.leader[:, None] for s in (before, after))
    assert (np.abs(new) <= np.abs(old)).all()
    assert (old * new < 0).sum() == pytest.approx(old.size / 2, rel=0.15)


def test_ga_keeps_the_six_fittest_and_breeds_between_two_of_them():
    before = swarm_in_flight(50, 12)
    parents = before.position[:, np.argsort(before.fitness[:50])[:6]]
    after = moved("ga", {"mutation_probability": 0}, swarm_in_flight(50, 12)).position
    np.testing.assert_array_equal(after[:, :6], parents)
    pairs = [(parents[:, i], parents[:, j]) for i in range(6) for j in range(i)]
    for child in after.T[6:50]:
        assert any(((child - mother) * (child - father) < 0).all() for mother, father in pairs)


def test_pso_lms_blends_as_eq_10():
    before = swarm_in_flight()
    after = moved("pso-lms", {"mu": 0.01}, progress=0.12)
    c2 = 1 / (1 + np.exp(-1))
    step = (1 - c2) * eq_7(before, 0.5, 1.2, 1.2) + c2 * 0.01 * before.descent
    np.testing.assert_allclose(after.position, before.position + step, atol=1e-14)


def test_lms_step_is_cut_to_length_and_ignores_a_broken_gradient():
    before, swarm = swarm_in_flight(), swarm_in_flight()
    swarm.descent[0, :2] = np.nan, np.inf
    step = moved("con-lms", {"mu": 1e6}, swarm).position - before.position
    np.testing.assert_allclose(np.linalg.norm(step, axis=0), [0, 0] + [0.1] * (WIDTH - 2))


def test_annealing_climbs_with_the_metropolis_probability():
    swarm = swarm_in_flight(4000)
    swarm.best_fitness[:], swarm.fitness[:] = 1.0, 1.5
    after = moved("sa", {"temperature": 0.5}, swarm)
    assert np.mean(after.best_fitness == 1.5) == pytest.approx(np.exp(-1), abs=0.03)


def test_only_real_finite_particles_lead():
    swarm = new_swarm(np.arange(5.0)[:, None], np.random.default_rng(0))
    swarm.fitness[:] = [np.nan, -np.inf, 7, np.inf, 9, -1, -1, -1]
    remember(swarm, False)
    assert (swarm.leader[0], swarm.status[0]) == (2, 7)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("bees", {}, "unknown method"),
        ("pso", {"mu": 1}, "no option 'mu'"),
        ("pso", {"inertia": np.nan}, "from 0 up"),
        ("pso", {"inertia": "high"}, "from 0 up"),
        ("ga", {"parents": 1}, "parents must be"),
        ("mpso", {"inertia_slope": 0}, "above 0"),
    ],
)
def test_bad_settings_are_refused(method, options, cause):
    with pytest.raises(InputError, match=cause):
        make_algorithm(method, options)
