"""The paper's figures and claims, for the terminal and as a page."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Plot
from matplotlib.ticker import EngFormatter

from ..studies.paper.results import Figure, Panel, ReproduceResult, Verdict
from .page import write_page
from .plotting import GREY, new_figure
from .terminal import Kind, badge, print_fields, print_table

_KINDS: dict[Verdict, Kind] = {
    "confirmed": "pass",
    "partly confirmed": "warn",
    "not confirmed": "fail",
}


def show(result: ReproduceResult) -> None:
    rows = [
        (figure.number, claim.paper, claim.ours, badge(_KINDS[claim.verdict], claim.verdict))
        for figure in result.figures
        for claim in figure.claims
    ]
    print_table(("Fig.", "The paper", "Our figure", "Verdict"), rows, left=4)
    print_fields([("Page", result.page)])


def write_report(path: Path, result: ReproduceResult) -> None:
    write_page(
        path,
        "reproduce.html.j2",
        title="The SSSLMS paper, reproduced",
        figures=[(figure, plot(figure)) for figure in result.figures],
        kinds=_KINDS,
    )


def plot(figure: Figure) -> Plot:
    drawing, (row,) = new_figure(1, len(figure.panels), width=9, height=3.8, squeeze=False)
    for axes, panel in zip(row, figure.panels, strict=True):
        _draw(axes, panel)
    row[0].set_ylabel(figure.quantity)
    return drawing


def _draw(axes: Axes, panel: Panel) -> None:
    for line in panel.lines:
        (drawn,) = axes.plot(line.samples, line.values, label=line.label, linewidth=1.4)
        if line.predicted is not None:
            axes.axhline(line.predicted, color=drawn.get_color(), linestyle=":", linewidth=1.2)
    if panel.marker:
        label, sample = panel.marker
        axes.axvline(sample, color=GREY, linestyle="--", linewidth=1, label=label)
        axes.set_ylim(bottom=0)
    if panel.log_time:
        axes.set_xscale("log")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(x=0)
    axes.set_title(panel.title, fontsize=10)
    axes.set_xlabel("Samples")
    axes.legend(fontsize=9)
