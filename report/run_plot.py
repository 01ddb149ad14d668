"""The plot of a run: the error against time, the final weights and the job's own curves."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..jobs.results import Eye, Panel, Reals
from ..studies.run.results import RunResult
from .plotting import BLUE, GREY, PALETTE, VERMILION, YELLOW, new_figure, style

_MOST_STEMS = 256


def plot(result: RunResult) -> Figure:
    eye, panel = result.traces.eye, result.traces.panel
    heights = [1.4 if eye and np.iscomplexobj(eye.y) else 1] * bool(eye or panel) + [1, 1]
    figure, axes = new_figure(len(heights), height=1 + 2.5 * sum(heights), height_ratios=heights)
    if panel:
        _draw_panel(axes[0], panel)
    if eye:
        cell = axes[0].get_subplotspec()
        axes[0].remove()
        before, after = cell.subgridspec(1, 2).subplots(sharey=True)
        draw = _draw_constellations if np.iscomplexobj(eye.y) else _draw_levels
        draw(before, after, result, eye)
    _draw_errors(axes[-2], result)
    _draw_weights(axes[-1], result)
    return figure


def _rate(result: RunResult) -> int | None:
    """A link's time is counted in symbols."""
    return None if result.link else result.rate


def _time(result: RunResult, samples: Reals) -> Reals:
    return samples / (_rate(result) or 1)


def _label_time(axes: Axes, result: RunResult) -> None:
    axes.set_xlabel("time (s)" if _rate(result) else "symbol" if result.link else "sample")
    axes.set_xlim(0, result.samples / (_rate(result) or 1))
    moments = result.traces.eye.moments if result.traces.eye else {}
    for (name, sample), dashes in zip(moments.items(), ("--", ":"), strict=False):
        if sample < result.samples:
            axes.axvline(sample / (_rate(result) or 1), color=GREY, linestyle=dashes, label=name)


def _draw_errors(axes: Axes, result: RunResult) -> None:
    traces = result.traces
    time = _time(result, traces.centres)
    floor = result.design.formats.sample.lsb**2 / 100

    def decibels(power: Reals) -> Reals:
        return 10 * np.log10(np.clip(power, floor, 10))

    # Where an equaliser has no d, its decisions stand for the symbols.
    wanted = "symbols" if result.link else "d"
    axes.plot(time, decibels(traces.reference), color=GREY, linewidth=1, label=wanted)
    for (name, power), colour in zip(traces.errors.items(), PALETTE, strict=False):
        core = name == "core"
        label = name if not core else "this core" if result.comparisons else "error"
        width, layer = (1.3, 3) if core else (0.8, 2)
        axes.plot(time, decibels(power), color=colour, linewidth=width, zorder=layer, label=label)
    if traces.protecting is not None:
        axes.fill_between(
            time,
            0,
            0.08 * traces.protecting,
            transform=axes.get_xaxis_transform(),
            step="mid",
            color=YELLOW,
            label="protecting",
        )
    _label_time(axes, result)
    axes.set_ylabel("power (dB of full scale)")
    axes.set_title("Error: diverged" if result.diverged else "Error", loc="left")
    _legend(axes)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    for (name, curve), colour in zip(panel.curves.items(), (GREY, *PALETTE), strict=False):
        axes.plot(panel.x, curve, color=colour, linewidth=1.1, label=name)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label, xlim=(panel.x[0], panel.x[-1]))
    axes.set_title(panel.title, loc="left")
    _legend(axes)


def _draw_weights(axes: Axes, result: RunResult) -> None:
    lines, feedback = result.design.structure.lines, result.feedback_weights
    groups = {f"input {n}": (0, weights) for n, weights in enumerate(result.weights)}
    if len(feedback):
        groups[f"feedback, 1 to {len(feedback)} symbols back"] = (lines.taps, feedback)
    for (name, (first, weights)), colour in zip(groups.items(), cycle(PALETTE), strict=False):
        taps = first + np.arange(len(weights))
        heights = np.abs(weights) if lines.parts == 2 else weights
        if lines.total_taps <= _MOST_STEMS:
            axes.vlines(taps, 0, heights, color=colour, linewidth=1)
            axes.plot(taps, heights, ".", color=colour, label=name)
        else:
            axes.plot(taps, heights, color=colour, linewidth=1, label=name)
    axes.set_xlabel(f"tap, after a delay of {lines.delay}" if lines.delay else "tap")
    axes.set_ylabel("|weight|" if lines.parts == 2 else "weight")
    axes.set_title("Final weights", loc="left")
    if 1 < len(groups) <= len(PALETTE):
        _legend(axes)


def _draw_levels(before: Axes, after: Axes, result: RunResult, eye: Eye) -> None:
    for axes, values, title in zip((before, after), (eye.x, eye.y), _titles(eye), strict=True):
        style(axes)
        axes.plot(
            _time(result, eye.samples * 1.0), values, ".", color=BLUE, markersize=1.5, alpha=0.5
        )
        axes.set_title(title, loc="left")
        axes.locator_params(axis="x", nbins=4)
        _label_time(axes, result)
    before.set_ylabel("level")
    if len(eye.levels) <= 8:
        before.set_yticks(eye.levels)


def _draw_constellations(before: Axes, after: Axes, result: RunResult, eye: Eye) -> None:
    late = eye.samples >= result.samples * 3 // 4
    reach = 1.1 * max(np.abs(eye.x[late]).max(initial=0), 1.3 * max(map(abs, eye.levels)))
    for axes, values, title in zip((before, after), (eye.x, eye.y), _titles(eye), strict=True):
        style(axes)
        axes.plot(values[late].real, values[late].imag, ".", color=BLUE, markersize=1.5, alpha=0.5)
        axes.set(xlabel="I, in the last quarter", xlim=(-reach, reach), ylim=(-reach, reach))
        axes.set_box_aspect(1)
        axes.set_title(title, loc="left")
    after.plot(*np.meshgrid(eye.levels, eye.levels), "+", color=VERMILION, markersize=4)
    before.set_ylabel("Q")


def _titles(eye: Eye) -> tuple[str, str]:
    return "Before: x", "After: y" if eye.locked else "After: y, without lock"


def _legend(axes: Axes) -> None:
    # Above the frame, where it hides nothing.
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 0.98),
        ncols=6,
        frameon=False,
        fontsize=8,
        columnspacing=1,
        handlelength=1.4,
    )
