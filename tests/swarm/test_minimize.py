import numpy as np
import pytest
from scipy.optimize import Bounds, OptimizeResult, rosen
from ssslms.swarm import minimize
from ssslms.swarm.algorithms import ALGORITHMS

BOX = [(-5, 5), (-2, 8)]
QUICK = {"maxiter": 60, "population": 20, "rng": 1}


def bowl(x, centre=1.0):
    return np.sum((x - centre) ** 2, axis=0)


@pytest.mark.parametrize("method", sorted(ALGORITHMS))
def test_every_method_finds_a_bowl_without_polish(method):
    options = {"mu": 0.1} if "lms" in method else {}
    settings = QUICK | {"maxiter": 200, "polish": False, "jac": lambda x, c: 2 * (x - c)}
    result = minimize(bowl, BOX, (2.0,), method=method, options=options, **settings)
    assert isinstance(result, OptimizeResult) and result.success
    np.testing.assert_allclose(result.x, 2, atol=0.02)
    assert result.fun == bowl(result.x, 2.0)


def test_defaults_solve_rastrigin_and_rosenbrock():
    def rastrigin(x):
        return np.sum(x * x + 10 - 10 * np.cos(2 * np.pi * x), axis=0)

    assert minimize(rastrigin, [(-5, 4)] * 3, vectorized=True, rng=0).fun < 1e-9
    found = minimize(rosen, Bounds([-2] * 4, [2] * 4), vectorized=True, rng=0)
    np.testing.assert_allclose(found.x, 1, atol=1e-4)


def test_a_seed_fixes_the_result_however_the_points_are_evaluated():
    ways = [{}, {"vectorized": True}, {"workers": 2}, {"workers": map}]
    ways.append({"rng": np.random.default_rng(1)})
    first, *others = (minimize(rosen, BOX, **QUICK | way) for way in ways)
    assert all((other.x == first.x).all() and other.nfev == first.nfev for other in others)
    assert (minimize(rosen, BOX, **QUICK | {"rng": 2}).population != first.population).any()


@pytest.mark.parametrize("method", ["pso", "mpso", "ga", "sa"])
@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf])
def test_nan_and_infinity_never_win(method, poison):
    result = minimize(lambda x: poison if x[0] > 0 else bowl(x), BOX, method=method, **QUICK)
    assert result.x[0] <= 0 and result.fun == pytest.approx(1, abs=0.2)


def test_a_function_that_is_never_finite_is_a_failure():
    result = minimize(lambda x: np.nan, BOX, **QUICK)
    assert not result.success and result.fun == np.inf and "not finite" in result.message


def test_points_stay_in_bounds_are_counted_and_may_be_overwritten():
    seen = []

    def slope(x):
        seen.append(x.copy())
        value, x[:] = x.sum(), 99
        return value

    result = minimize(slope, [(0.1, 0.7), (3, 3), (-1e6, 0)], **QUICK)
    assert result.nfev == len(seen)
    assert (np.min(seen, axis=0) >= [0.1, 3, -1e6]).all()
    assert (np.max(seen, axis=0) <= [0.7, 3, 0]).all()
    np.testing.assert_allclose(result.x, [0.1, 3, -1e6])


def test_the_scale_of_the_function_does_not_matter():
    plain, scaled = (
        minimize(lambda x, k=k: k * rosen(x), BOX, polish=False, **QUICK) for k in (1, 2.0**-70)
    )
    np.testing.assert_array_equal(plain.x, scaled.x)


def test_x0_is_tried_exactly_and_integers_stay_whole():
    needle = [0.123, 4.567]
    assert minimize(lambda x: float(list(x) != needle), BOX, x0=needle, **QUICK).fun == 0
    result = minimize(bowl, BOX, (1.4,), integrality=[True, False], **QUICK)
    assert result.x[0] == 1 and result.x[1] == pytest.approx(1.4, abs=1e-5)


def test_callbacks_of_both_kinds_watch_and_stop():
    values, points = [], []

    def watch(intermediate_result):
        values.append(intermediate_result.fun)
        if len(values) == 5:
            raise StopIteration

    result = minimize(bowl, BOX, callback=watch, **QUICK)
    assert (result.nit, result.nfev, result.success) == (5, 100, False)
    assert values == sorted(values, reverse=True) and values[-1] == result.fun
    assert minimize(bowl, BOX, callback=points.append, **QUICK).nit == len(points) == 60
    assert minimize(bowl, BOX, callback=lambda xk: True, **QUICK).nit == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [(0, None)]}, "finite"),
        ({"bounds": [(1, 0)]}, "variable 0"),
        ({"bounds": (0, 1)}, "pair"),
        ({"bounds": []}, "pair"),
        ({"x0": [9, 9]}, "outside"),
        ({"method": "lms"}, "jac"),
        ({"method": "ga", "population": 6}, "exceed 6"),
        ({"maxiter": 0}, "at least 1"),
        ({"workers": 0}, "workers"),
        ({"fun": lambda x: x}, "one real number"),
        ({"fun": lambda x: None}, "one real number"),
    ],
)
def test_bad_arguments_are_value_errors(changes, cause):
    with pytest.raises(ValueError, match=cause):
        minimize(**{"fun": bowl, "bounds": BOX} | changes)
