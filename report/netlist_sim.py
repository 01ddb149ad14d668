"""The simulation of the FPGA netlists, for the terminal and for the report."""

from collections.abc import Callable

from markupsafe import Markup

from ..signoff.netlists.results import NetlistRun, NetlistsResult
from .page import render_page
from .terminal import Kind, badge, print_note, print_table

_HEADERS = ["netlist", "result", "cells", "scenarios", "samples"]


def show(result: NetlistsResult) -> None:
    print_table(_HEADERS, _rows(result, badge), title="Netlists after synthesis", left=2)
    for text, kind in _notes(result):
        print_note(text, kind)


def section(result: NetlistsResult) -> Markup:
    """The body of the report's section on the netlists."""
    context = {"headers": _HEADERS, "rows": _rows(result, str), "notes": _notes(result)}
    return Markup(render_page("netlist_sim_section.html.j2", title="Netlists", **context))


def _rows(result: NetlistsResult, mark: Callable[[Kind], object]) -> list[list[object]]:
    return [
        [run.title, mark(_kind(run)), *(f"{n:,}" if n else None for n in counts)]
        for run in result.runs
        for counts in [(run.cells, run.scenarios, run.samples)]
    ]


def _kind(run: NetlistRun) -> Kind:
    return "pass" if run.passed else "fail" if run.failure else "skip"


def _notes(result: NetlistsResult) -> list[tuple[str, Kind | None]]:
    notes: list[tuple[str, Kind | None]] = []
    if result.size:
        notes.append((f"The design was reduced to {result.size}.", None))
    for run in result.runs:
        if not run.passed:
            notes.append((f"{run.title}: {run.failure or run.not_run}", _kind(run)))
        if run.stand_ins:
            cells = " or ".join(run.stand_ins)
            text = f"Yosys ships no model of {cells}: ours stood in, which checks only the wiring."
            notes.append((f"{run.title}: {text}", None))
    return notes
