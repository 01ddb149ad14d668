"""`identify`: a model of what lies between an input recording and an output recording."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import InputError
from .algorithms import ALGORITHMS, Algorithm, make_algorithm
from .engine.simd import Floats
from .engine.stability import stabilised
from .engine.trials import worker_count
from .fitting.race import Fit, least_squares
from .fitting.stochastic import SwarmFit
from .fitting.warmup import fit_with_warmup
from .results import Identification
from .structures import Structure, parse_model

DEFAULT_METHOD = "lm"
MOST_CANDIDATES, MOST_EPOCHS = 100_000, 10_000_000
_EXACT = 1e-32  # a relative squared error below double precision's, reported as this


def identify(
    x: ArrayLike,
    d: ArrayLike,
    model: str | Structure,
    *,
    method: str | Algorithm = DEFAULT_METHOD,
    validation: float = 0.2,
    delay: int = 0,
    warmup: int | None = None,
    rng: Any = 0,
    population: int | None = None,
    epochs: int | None = None,
    trials: int | None = None,
    window: int | None = None,
    options: Mapping[str, Any] | None = None,
    workers: int = -1,
) -> Identification:
    """Fit `model` so that its response to `x` follows `d`. The model is always stable.

    model: `fir:ORDER`, `iir:NB,NA`, `volterra:ORDER,DEGREE`, `lnl:ORDER,POWER,ORDER` or
        `wh:ORDER,DEGREE,ORDER`.
    method: `lm` (least squares, by Levenberg–Marquardt from many starts where there is no closed
        form), or one of `pso`, `mpso`, `ga`, `pso-lms`, `con-lms`, `lms` and `sa`.
    validation: the share at the end of the recording that the fit never sees.
    delay: samples of pure delay ahead of the model; the coefficients include it.
    warmup: samples at the start that are filtered but not scored. By default none, unless the
        recording turns out not to start at rest.
    rng: a seed or a `numpy.random.Generator`. It fixes the result, whatever `workers` is.
    population: particles (50), or for `lm` its starting points (until enough agree).
    epochs, trials, window, options: for the methods other than `lm`. Epochs (1,000) in each
        independent trial (4); the length of a sliding window (none); the algorithm's settings.
    """
    structure = parse_model(model)
    x, d = _signal("x", x), _signal("d", d)
    if len(x) != len(d):
        raise InputError(f"x has {len(x)} samples and d has {len(d)}: they must be equally long")
    training = _training_samples(structure, len(x), validation, delay, warmup)
    counts = {"population": population, "epochs": epochs, "trials": trials, "window": window}
    stochastic = _stochastic_method(method, counts, options, worker_count(workers))
    shifted = _delayed(x, delay)
    x_scale, d_scale = _level("x", shifted[:training]), _level("d", d[:training])
    unit_x, unit_d = shifted[:training] / x_scale, d[:training] / d_scale
    generator = np.random.default_rng(rng)

    def fit(warmup: int, earlier: Fit | None) -> Fit:
        if stochastic:
            return stochastic(structure, unit_x, unit_d, warmup, generator)
        return least_squares(structure, unit_x, unit_d, warmup, earlier, generator, population)

    if warmup is None:
        best, warmup = fit_with_warmup(fit, structure, unit_x, unit_d)
    else:
        best = fit(warmup, None)
    parameters = _deliverable(structure, best.parameters, x_scale, d_scale)
    y = structure.output(parameters, shifted)
    training_db = _error_db(d[warmup:training], y[warmup:training])
    validation_db = _error_db(d[training:], y[training:])
    return Identification(
        model=str(structure),
        method=stochastic.algorithm.name if stochastic else DEFAULT_METHOD,
        parameters=parameters,
        coefficients=structure.coefficients(parameters, delay),
        pole_radius=structure.pole_radius(parameters),
        delay=delay,
        warmup=warmup,
        training_samples=training,
        training_mse_db=training_db[0],
        training_nmse_db=training_db[1],
        validation_mse_db=validation_db[0],
        validation_nmse_db=validation_db[1],
        evaluations=best.evaluations,
        x=x,
        d=d,
        y=y,
        predict=partial(_predict, structure, parameters, delay),
    )


def _signal(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.size not in array.shape:
        raise InputError(f"{name} must be one signal, not an array of shape {array.shape}")
    array = array.astype(float).ravel()
    if not np.isfinite(array).all():
        at = int(np.argmin(np.isfinite(array)))
        raise InputError(f"{name}[{at}] is {array[at]}: every sample must be finite")
    return array


def _training_samples(
    structure: Structure, samples: int, validation: float, delay: int, warmup: int | None
) -> int:
    if not 0 <= validation < 1:
        raise InputError(f"validation is a share from 0 to below 1, not {validation}")
    if delay < 0 or (warmup or 0) < 0:
        raise InputError("delay and warmup cannot be negative")
    training = samples - math.ceil(round(samples * validation, 6))
    usable = training - max(delay, warmup or 0)
    if usable <= structure.size:
        raise InputError(
            f"{structure} has {structure.size} parameters, and only {max(usable, 0)} of the "
            f"{samples} samples are left to fit them: record more, or lower the orders"
        )
    return training


def _stochastic_method(
    method: str | Algorithm,
    counts: dict[str, int | None],
    options: Mapping[str, Any] | None,
    workers: int,
) -> SwarmFit | None:
    """None for the default method."""
    given = {key: value for key, value in counts.items() if value is not None}
    for key, value in given.items():
        if value < 1:
            raise InputError(f"{key} must be at least 1, not {value}")
    if given.get("population", 50) * given.get("trials", 4) > MOST_CANDIDATES:
        raise InputError(f"population × trials must be at most {MOST_CANDIDATES:,}")
    if given.get("epochs", 1) > MOST_EPOCHS:
        raise InputError(f"epochs must be at most {MOST_EPOCHS:,}")
    names = ", ".join(sorted(ALGORITHMS))
    if isinstance(method, str):
        method = method.strip().lower().replace("_", "-")
        if method == DEFAULT_METHOD:
            if unused := [key for key in given if key != "population"] + list(options or ()):
                raise InputError(f"{unused[0]} does nothing for lm: choose a method from {names}")
            return None
        if method not in ALGORITHMS:
            raise InputError(f"unknown method {method!r}: choose {DEFAULT_METHOD}, {names}")
    chosen = {"population": 50, "epochs": 1000, "trials": 4} | given
    window = chosen.pop("window", None)
    return SwarmFit(make_algorithm(method, options), **chosen, window=window, workers=workers)


def _delayed(x: Floats, delay: int) -> Floats:
    return np.concatenate([np.zeros(delay), x])[: len(x)] if delay else x


def _rms(values: Floats) -> float:
    """Safe at any scale: 1e200 cannot be squared."""
    peak = float(np.abs(values).max())
    if not 0 < peak < math.inf:
        return peak
    unit = values / peak
    return peak * math.sqrt(np.square(unit, out=unit).sum() / len(unit))


def _level(name: str, values: Floats) -> float:
    if not (level := _rms(values)):
        raise InputError(f"{name} is zero in all of the {len(values)} samples used for fitting")
    return level


def _deliverable(structure: Structure, found: Floats, x_scale: float, d_scale: float) -> Floats:
    """The parameters in the signals' own units, with stability checked on the poles themselves."""
    found = found.copy()
    for at, order in structure.denominators:
        found[at : at + order] = stabilised(found[at : at + order])
    with np.errstate(all="ignore"):
        parameters = structure.rescaled(found, x_scale, d_scale)
        lost = np.abs(structure.rescaled(parameters, 1 / x_scale, 1 / d_scale) - found).max()
    if not lost <= 1e-9 * np.abs(found).max():
        raise InputError(
            f"with x near {x_scale:.0e} and d near {d_scale:.0e}, the coefficients of {structure} "
            "are beyond double precision: change the signals' units"
        )
    return parameters


def _error_db(d: Floats, y: Floats) -> tuple[float | None, float | None]:
    """The mean squared error in d's own units, and relative to d's power."""
    if not len(d):
        return None, None
    level, error = _rms(d), _rms(d - y)
    error = max(error, level * math.sqrt(_EXACT))
    if not 0 < error < math.inf:
        return None, None
    absolute = 20 * math.log10(error)
    return absolute, absolute - 20 * math.log10(level) if level else None


def _predict(structure: Structure, parameters: Floats, delay: int, x: ArrayLike) -> Floats:
    x = _signal("x", x)
    return structure.output(parameters, _delayed(x, delay)) if len(x) else x
