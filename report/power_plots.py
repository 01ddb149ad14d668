"""Plots of `power`. Without energy, as for an FPGA, they show toggles."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..synth.power.results import Figures, PowerResult, Timeline
from .plotting import BLACK, BLUE, GREY, ORANGE, PALETTE, SKY, VERMILION, new_figure

_BLOCK_COLOURS = {
    "delay_line": PALETTE[7],
    "filter_multipliers": BLUE,
    "adder_tree": SKY,
    "muxes": PALETTE[2],
    "update_multipliers": VERMILION,
    "weight_adders": ORANGE,
    "weight_registers": PALETTE[4],
    "update_skipping": "#7F5539",
    "error_and_gain": "#374151",
    "control": "#B8BEC9",
}


def over_time(result: PowerResult) -> Figure:
    """The paper's Fig. 6, beside the design's own schedule on the same scale."""
    experiment = result.experiment
    figure, panels = new_figure(1, 2 if experiment else 1, height=3.8, sharey=True, squeeze=False)
    left, right = panels[0, 0], panels[0, -1]
    _stack(right, result, result.timeline, "The design's own schedule")
    if experiment:
        mode = result.design.structure.update.label
        _stack(left, result, experiment.timeline, f"LMS, then {mode} from {experiment.switch:,}")
        left.axvline(experiment.switch, color=BLACK, linewidth=0.8, linestyle=":")
        level = _height(result, experiment.lms.total)
        span = experiment.lms.first, experiment.lms.end
        left.plot(
            span, [level, level], "--", color=BLACK, linewidth=1.2, label="total if LMS went on"
        )
    left.set_ylabel(_unit(result))
    left.set_ylim(bottom=0)
    figure.legend(
        *left.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=4,
        fontsize=8,
        frameon=False,
    )
    return figure


def by_block(result: PowerResult) -> Figure:
    blocks = result.headline.blocks
    figure, axes = new_figure(height=1.0 + 0.28 * len(blocks))
    names = [name.replace("_", " ") for name in blocks]
    if result.has_energy:
        start = np.zeros(len(blocks))
        for kind, colour in (
            ("functional", BLUE),
            ("glitch", VERMILION),
            ("clock", ORANGE),
            ("leakage", GREY),
        ):
            widths = [getattr(part, kind) for part in blocks.values()]
            axes.barh(names, widths, left=start, color=colour, label=kind)
            start = start + widths
        axes.set_xlim(0, 1.05 * start.max())
        figure.legend(loc="outside right upper", fontsize=9, frameon=False)
    else:
        axes.barh(names, [part.toggles for part in blocks.values()], color=BLUE)
    axes.invert_yaxis()
    axes.set_xlabel(_unit(result))
    return figure


def by_tap(result: PowerResult) -> Figure:
    """A folded core's lane is drawn across the taps that it serves, with its energy shared out."""
    figure, (upper, lower) = new_figure(2, height=4.0, sharex=True)
    lines, depth = result.design.structure.lines, result.design.timing.taps_per_lane
    # Feedback taps are no part of the array.
    parts = np.reshape(result.weights, (-1, lines.parts))[: lines.total_taps].T
    weights = parts[0] if lines.parts == 1 else np.hypot(*parts)
    edges = np.minimum(np.arange(len(result.headline.taps) + 1) * depth, len(weights))
    upper.stairs(result.headline.taps / np.diff(edges), edges - 0.5, fill=True, color=VERMILION)
    upper.set_ylabel("pJ a sample and tap")
    lower.vlines(
        np.arange(len(weights)),
        0,
        weights,
        color=BLUE,
        linewidth=np.clip(250 / len(weights), 0.8, 4),
    )
    lower.axhline(0, color=GREY, linewidth=0.8)
    lower.set(xlabel="tap", ylabel="weight" if lines.parts == 1 else "|weight|")
    lower.locator_params(axis="x", integer=True, min_n_ticks=1)
    return figure


def _stack(axes: Axes, result: PowerResult, timeline: Timeline, title: str) -> None:
    floor = np.zeros(len(timeline.edges) - 1)
    for name, parts in timeline.blocks.items():
        top = floor + [_height(result, part) for part in parts]
        colour, label = _BLOCK_COLOURS[name], name.replace("_", " ")
        axes.stairs(top, timeline.edges, baseline=floor, fill=True, color=colour, label=label)
        floor = top
    axes.set(xlabel="sample", xlim=(0, timeline.edges[-1]))
    axes.locator_params(axis="x", nbins=5)
    axes.set_title(title, fontsize=10)


def _height(result: PowerResult, figures: Figures) -> float:
    return figures.energy if result.has_energy else figures.toggles


def _unit(result: PowerResult) -> str:
    return "pJ a sample" if result.has_energy else "toggles a sample"
