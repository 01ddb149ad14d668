"""Measures the regression's functional coverage, on a core that is checked as it runs."""

from collections.abc import Sequence
from pathlib import Path

from ...common.progress import progress
from ...design import Design
from ...signals.scenario import Scenario
from ...sim import cost
from ...sim.harness import Harness
from ...sim.scenarios import catalogue
from ...sim.tools import Simulator
from .points import coverage_points
from .results import Coverage, CoveragePoint


def measure_coverage(
    design: Design,
    simulator: Simulator,
    seed: int = 0,
    scenarios: Sequence[Scenario] | None = None,
    log: Path | None = None,
) -> Coverage:
    """By default the scenarios are those of `ssslms verify`. One that fails counts for nothing."""
    scenarios = (
        catalogue(design, seed, reach=cost.reach(design, simulator.name))
        if scenarios is None
        else scenarios
    )
    points = coverage_points(design)
    hits: list[dict[str, int]] = [{} for _ in points]
    failures = []
    clocks = sum(scenario.samples for scenario in scenarios) * design.timing.clocks_per_sample
    with (
        progress("Measuring coverage", len(scenarios)) as advance,
        Harness(
            design, simulator, points=points, brief=cost.is_brief(design, clocks), log=log
        ) as harness,
    ):
        for scenario in scenarios:
            outcome = harness.play(harness.prepare(scenario))
            if outcome.passed:
                for tally, count in zip(hits, outcome.hits, strict=True):
                    tally |= {scenario.name: count} if count else {}
            else:
                failures.append(f"{scenario.name}: {outcome.failure}")
            advance(1)
    measured = (
        CoveragePoint(point.group, point.name, tally, "" if tally else point.out_of_reach)
        for point, tally in zip(points, hits, strict=True)
    )
    return Coverage(tuple(measured), tuple(failures))
