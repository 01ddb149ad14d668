"""Random designs, Verilog against model. A failure is shrunk to a small design."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import tomli_w

from ...common.process import workers
from ...common.progress import progress
from ...design import Design, valid
from ...sim import cost
from ...sim.harness import Harness
from ...sim.regression import choose_simulator
from ...sim.scenarios import catalogue
from ...sim.tools import SIMULATORS, Simulator, find_simulator
from ..results import DesignFailure, RandomDesigns
from .draw import random_design

LENGTH = "quick"
# Icarus sees X, but past this a Verilator build is the quicker way.
_ICARUS_SECONDS = 1.5


def check_random_designs(count: int, seed: int = 0, threads: int = 1) -> RandomDesigns:
    """Stops at the first design that fails. Design k depends on `seed` and k alone."""
    simulators = [found for name in SIMULATORS if (found := find_simulator(name))]
    simulators = simulators or [choose_simulator(Design(), None, 0)]

    def check(design: Design) -> tuple[int, DesignFailure | None]:
        return check_design(design, simulators, seed)

    designs = (
        random_design(np.random.default_rng([seed, number])).replace(name=f"random_{number}")
        for number in range(count)
    )
    checked = samples = 0
    failure = None
    with progress("Checking random designs", count) as advance, workers(threads) as pool:
        for compared, failure in pool.map(check, designs):
            checked, samples = checked + 1, samples + compared
            if failure:
                break
            advance(1)
    if failure:
        with progress("Shrinking a design that failed"):
            failure = shrink(failure, lambda design: check(design)[1])
    return RandomDesigns(checked, samples, failure)


def check_design(
    design: Design, simulators: Sequence[Simulator], seed: int
) -> tuple[int, DesignFailure | None]:
    """The samples compared, and the first failure, on the simulator that will be done sooner."""
    samples, test, simulator = 0, "build", simulators[0]
    try:
        scenarios = catalogue(design, seed, LENGTH)
        total = sum(scenario.samples for scenario in scenarios)
        if cost.stream_seconds(design, "icarus", total) > _ICARUS_SECONDS:
            simulator = simulators[-1]
        with Harness(design, simulator, brief=True) as harness:
            for scenario in scenarios:
                test = scenario.name
                plusargs = harness.power_up_plusargs(scenario.seed) if scenario.power_up else []
                outcome = harness.play(harness.prepare(scenario), plusargs)
                samples += outcome.samples
                if outcome.failure:
                    return samples, DesignFailure(design, simulator.name, test, outcome.failure)
    except Exception as error:  # a design that breaks the generator or the model is a finding too
        message = f"{type(error).__name__}: {error}"
        return samples, DesignFailure(design, simulator.name, test, message)
    return samples, None


def shrink(
    failure: DesignFailure, check: Callable[[Design], DesignFailure | None]
) -> DesignFailure:
    """Simplify one key at a time while `check` still fails, until no such change is left."""
    tried: list[dict[str, Any]] = []
    while True:
        for keys in _simpler(failure.design.model_dump(exclude_unset=True, exclude_none=True)):
            if keys in tried:
                continue
            tried.append(keys)
            if not (design := valid(partial(Design, **keys))):
                continue
            unchanged = design.resolved() == failure.design.resolved()
            if found := replace(failure, design=design) if unchanged else check(design):
                failure = found
                break
        else:
            return failure


def short_toml(design: Design) -> str:
    """Only the keys that were set."""
    return tomli_w.dumps(design.model_dump(mode="json", exclude_unset=True, exclude_none=True))


def _simpler(keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each key left to its default, then counts made smaller and lists shorter."""
    for name in keys:
        if name != "taps":
            yield {key: value for key, value in keys.items() if key != name}
    for name, value in keys.items():
        if type(value) is int and not name.endswith("_bits"):
            for smaller in (1, value // 2, value - 1):
                if 0 < smaller < value:
                    yield _fitted(keys | {name: smaller})
        elif isinstance(value, tuple) and name != "initial_weights":
            yield from (keys | {name: value[:n] + value[n + 1 :]} for n in range(len(value)))


def _fitted(keys: dict[str, Any]) -> dict[str, Any]:
    if "initial_weights" not in keys:
        return keys
    return keys | {
        "initial_weights": keys["initial_weights"][: keys["taps"] * keys.get("inputs", 1)]
    }
