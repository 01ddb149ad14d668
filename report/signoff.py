"""What `ssslms signoff` prints, its page, and its section of a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ..signoff.coverage.results import Coverage
from ..signoff.results import SignoffResult, Status
from . import mutation, netlist_sim, proofs, verify
from .page import render_page, write_page
from .terminal import Kind, badge, print_fields, print_note

_KINDS: dict[Status, Kind] = {"passed": "pass", "failed": "fail", "not run": "skip"}
_TITLES = {
    "icarus": "Regression on Icarus",
    "verilator": "Regression on Verilator",
    "coverage": "Functional coverage",
    "mutation": "Mutation",
    "proofs": "Proofs",
    "netlists": "FPGA netlists",
    "designs": "Random designs",
    "soak": "Soak",
}
_FAILURE_VIEWS: dict[str, Callable[[Any], None]] = {
    "mutation": mutation.show,
    "proofs": proofs.show,
    "netlists": netlist_sim.show,
}
_TESTS_NAMED = 3


def show(result: SignoffResult) -> None:
    lines = [
        (_TITLES[stage.name], badge(_KINDS[stage.status]).append(f": {stage.summary}", "none"))
        for stage in result.stages
    ]
    print_fields([*lines, ("Report", result.report)], title=f"Sign-off of {_subject(result)}")
    coverage = result.result_of("coverage")
    for hole in coverage.holes if coverage else ():
        print_note(f"coverage hole: {hole.title}", "fail")
    for stage in result.having("failed"):
        if stage.result and stage.name in _FAILURE_VIEWS:
            _FAILURE_VIEWS[stage.name](stage.result)
    if result.passed:
        print_note(result.verdict, "pass")
    elif not any(stage.wanted and stage.status != "passed" for stage in result.stages):
        print_note(result.verdict, "warn")


def section(result: SignoffResult) -> Markup:
    """The body of a report's section on sign-off."""
    return Markup(
        render_page(
            "signoff_section.html.j2",
            title=_subject(result),
            result=result,
            kind="pass" if result.passed else "fail" if result.having("failed") else "warn",
            cards=_cards(result),
            stages=[(stage, _TITLES[stage.name], _KINDS[stage.status]) for stage in result.stages],
            parts=[
                (_TITLES[stage.name], _DETAILS[stage.name](stage.result))
                for stage in result.stages
                if stage.result and stage.name in _DETAILS
            ],
        )
    )


def write_report(path: Path, result: SignoffResult) -> None:
    title = f"Sign-off of {result.design.name}"
    write_page(path, "signoff.html.j2", title=title, subject=_subject(result), body=section(result))


def _subject(result: SignoffResult) -> str:
    return f"{result.design.title}, seed {result.seed}"


def _cards(result: SignoffResult) -> list[tuple[str, str]]:
    figures: dict[str, tuple[str, Callable[[Any], str]]] = {
        "coverage": ("points hit", lambda c: f"{len(c.wanted) - len(c.holes)} of {len(c.wanted)}"),
        "mutation": ("mutants caught", lambda m: f"{m.mutants_caught:,} of {m.mutants:,}"),
        "designs": ("random designs", lambda d: f"{d.designs:,}"),
        "soak": ("samples soaked", lambda s: f"{s.samples:,}"),
    }
    return [
        (label, figure(found))
        for name, (label, figure) in figures.items()
        if (found := result.result_of(name))
    ]


def _coverage(coverage: Coverage) -> Markup:
    points = []
    for point in sorted(coverage.points, key=lambda point: bool(point.hits)):
        tests = sorted(point.hits, key=lambda test: -point.hits[test])
        more = len(tests) - _TESTS_NAMED
        met_by = ", ".join(tests[:_TESTS_NAMED]) + f" and {more} more" * (more > 0)
        points.append((point, met_by or point.out_of_reach, f"{sum(point.hits.values()):,}"))
    return Markup(render_page("signoff_coverage.html.j2", coverage=coverage, points=points))


_DETAILS: dict[str, Callable[[Any], Markup]] = {
    "icarus": verify.section,
    "verilator": verify.section,
    "coverage": _coverage,
    "mutation": mutation.section,
    "proofs": proofs.section,
    "netlists": netlist_sim.section,
}
