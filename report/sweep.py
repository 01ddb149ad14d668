"""The result of `ssslms sweep`: for the terminal, as CSV and as a Pareto plot."""

import csv
import itertools
import json
import math
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..studies.sweep.results import DIRECTIONS, Row, SweepResult, front
from .plotting import GREY, PALETTE, literal, new_figure
from .terminal import print_fields, print_note, print_table

_HEADINGS = {
    "erle_db": "ERLE (dB)",
    "misalignment_db": "Misalignment (dB)",
    "samples_to_goal": "Samples to goal",
    "luts": "LUTs",
    "multipliers": "DSPs",
    "area_um2": "Area (µm²)",
    "fmax_mhz": "Fmax (MHz)",
    "sample_rate_mhz": "Sample rate (MHz)",
    "energy_pj_per_sample": "pJ a sample",
}
_COSTS = ("luts", "area_um2", "energy_pj_per_sample", "sample_rate_mhz", "samples_to_goal")
_MARKERS = "osD^vP"
_PLAIN: dict[str, Any] = {"color": GREY, "marker": "o"}
_MOST_ROWS_SHOWN = 50

_Styles = dict[tuple[str, str], dict[str, Any]]


def show(result: SweepResult) -> None:
    hidden = {"sample_rate_mhz", "erle_db", "misalignment_db"} - {result.quality}
    columns = [name for name in result.columns if name in _HEADINGS and name not in hidden]
    rows = list(result.rows)
    title = f"{len(rows)} points; * marks the Pareto front"
    if len(rows) > _MOST_ROWS_SHOWN:
        rows = [row for row in rows if row.point in result.pareto]
        title = f"The {len(rows)} of {len(result.rows)} points that are on the Pareto front"
    keys = list(result.rows[0].keys)
    print_table(
        ("Point", *keys, *(_HEADINGS[name] for name in columns)),
        [
            (
                f"{row.point}{'*' * (row.point in result.pareto)}",
                *map(_spelt, row.keys.values()),
                *(row.figures.get(name) for name in columns),
            )
            for row in rows
        ],
        title=title,
        left=1 + len(keys),
    )
    for row in result.failed[:_MOST_ROWS_SHOWN]:
        print_note(f"point {row.point}: {'; '.join(row.errors)}", "fail")
    for measure, reason in result.not_run.items():
        print_note(f"{measure}: {reason}", "skip")
    fields: list[tuple[str, object]] = []
    if result.quality in columns:
        fields.append(("Goal", f"{_goal(result)}, on {result.workload}"))
    if result.device or {"luts", "area_um2"} & set(columns):
        fields.append(("Target", result.device or result.target))
    print_fields(fields + [(role.capitalize(), path) for role, path in result.files.items()])


def write_csv(path: Path, result: SweepResult) -> None:
    table = result.table
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table[0])
        writer.writerows(map(_cell, row.values()) for row in table)


def _cell(value: Any) -> str:
    # A spreadsheet would run such text as a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return "" if value is None else _spelt(value)


def _spelt(value: Any) -> str:
    """As in a design file."""
    return value if isinstance(value, str) else json.dumps(value)


def _goal(result: SweepResult) -> str:
    return f"{result.goal_db:g} dB {'ERLE' if result.quality == 'erle_db' else 'misalignment'}"


def plot(result: SweepResult) -> Figure | None:
    """Quality against each cost, with that pair's own front. None if there is no pair to draw."""
    rows = list(result.rows)
    measured = [name for name in (result.quality, *_COSTS) if _having(rows, name)]
    pairs = [(name, measured[0]) for name in measured[1:] if _having(rows, name, measured[0])]
    if not pairs:
        return None
    across = min(len(pairs), 2)
    down = -(-len(pairs) // across)
    figure, grid = new_figure(down, across, width=10, height=1 + 3.4 * down, squeeze=False)
    styles = _styles(rows)
    for axes, pair in itertools.zip_longest(grid.flat, pairs):
        if pair is None:
            axes.remove()
            continue
        x, y = pair
        _draw(axes, _having(rows, x, y), x, y, styles)
        labels = {"samples_to_goal": f"Samples to {_goal(result)}", "luts": f"{result.target} LUTs"}
        axes.set_xlabel(labels.get(x, _HEADINGS[x]))
        axes.set_ylabel(labels.get(y, _HEADINGS[y]))
    handles = [
        Line2D([], [], linestyle="", label=literal(f"{key} = {value}"[:40]), **_PLAIN | style)
        for (key, value), style in styles.items()
    ]
    handles.append(Line2D([], [], color=GREY, label="Pareto front, with point numbers"))
    figure.legend(handles=handles, loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def _having(rows: list[Row], *columns: str) -> list[Row]:
    return [row for row in rows if all(row.figures.get(name) is not None for name in columns)]


def _styles(rows: list[Row]) -> _Styles:
    """A colour for each value of one key, and a marker for each of the next, where they suffice."""
    styles: _Styles = {}
    spare: dict[str, Any] = {"color": PALETTE, "marker": _MARKERS}
    for key in rows[0].keys:
        values = list(dict.fromkeys(_spelt(row.keys[key]) for row in rows))
        if kind := next((k for k in spare if 1 < len(values) <= len(spare[k])), None):
            looks = zip(values, spare.pop(kind), strict=False)
            styles |= {(key, value): {kind: look} for value, look in looks}
    return styles


def _draw(axes: Axes, rows: list[Row], x: str, y: str, styles: _Styles) -> None:
    def place(row: Row) -> tuple[Any, Any]:
        return row.figures[x], row.figures[y]

    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        style = dict(_PLAIN)
        for key, value in row.keys.items():
            style |= styles.get((key, _spelt(value)), {})
        groups.setdefault((style["color"], style["marker"]), []).append(row)
    for (colour, marker), members in groups.items():
        xs, ys = zip(*map(place, members), strict=True)
        axes.scatter(xs, ys, s=28, color=colour, marker=marker, alpha=0.85)

    best = {place(row): row.point for row in reversed(front(rows, [x, y]))}
    corners = sorted(best, reverse=DIRECTIONS[x] > 0)
    axes.step(*zip(*corners, strict=True), where="post", color=GREY, linewidth=1, zorder=0.9)
    costs = [place(row)[0] for row in rows]
    if max(costs) > 30 * min(costs) > 0:
        axes.set_xscale("log")
    axes.margins(0.12, 0.08)
    # Better is always up.
    axes.yaxis.set_inverted(DIRECTIONS[y] < 0)
    _number(axes, {corner: best[corner] for corner in corners}, outward=DIRECTIONS[x])


def _number(axes: Axes, points: dict[tuple[Any, Any], int], outward: int) -> None:
    """Label the front on its empty side. Points too close to tell apart share a label."""
    axes.autoscale_view()
    to_panel = (axes.transScale + axes.transLimits).transform
    labels: dict[tuple[Any, Any], list[int]] = {}
    for place, number in points.items():
        near = (other for other in labels if math.dist(to_panel(other), to_panel(place)) < 0.05)
        labels.setdefault(next(near, place), []).append(number)
    for place, numbers in labels.items():
        axes.annotate(
            ", ".join(map(str, numbers[:3])) + "…" * (len(numbers) > 3),
            place,
            (4 * outward, 5),
            textcoords="offset points",
            ha="left" if outward > 0 else "right",
            fontsize=8,
        )
