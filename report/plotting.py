"""One look for every plot. Figures are plain objects: no pyplot, no display, no global style."""

import base64
import io
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK, YELLOW = "#CC79A7", "#56B4E9", "#000000", "#F0E442"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, YELLOW)
GREY = "#6B7280"  # for baselines, limits and annotations

_DOTS_PER_INCH = 150


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 8.0, height: float | None = None, **grid: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as `pyplot.subplots` returns them. Sizes are in inches."""
    figure = Figure(
        figsize=(width, height or 0.8 + 2.5 * rows), layout="constrained", facecolor="white"
    )
    axes = figure.subplots(rows, columns, **grid)
    for panel in figure.axes:
        style(panel)
    return figure, axes


def style(axes: Axes) -> None:
    """Give the house style to axes that `new_figure` did not make."""
    axes.set_prop_cycle(color=PALETTE)
    axes.set_axisbelow(True)
    axes.grid(color="#E5E7EB", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(color=GREY, labelsize=9)


def literal(text: str) -> str:
    """Users' `text` for a title or label, where matplotlib would read `$...$` as a formula."""
    return text.replace("$", r"\$")


def png_bytes(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    return buffer.getvalue()


def save_png(figure: Figure, path: Path) -> None:
    path.write_bytes(png_bytes(figure))


def data_uri(image: Figure | Path) -> str:
    """A figure, or a PNG file, as the `src` of an image that lives inside its page."""
    png = image.read_bytes() if isinstance(image, Path) else png_bytes(image)
    return "data:image/png;base64," + base64.b64encode(png).decode("ascii")
