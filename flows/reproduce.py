"""`ssslms reproduce`: the paper's Figs. 2 to 6, each claim beside our own figure."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from ..common.errors import InputError
from ..common.output import OutputFolder
from ..common.progress import progress
from ..report.reproduce import write_report
from ..studies.paper import energy, fixed, floating
from ..studies.paper.results import Figure, ReproduceResult

_FIGURES: dict[int, Callable[[], Figure]] = {
    2: floating.figure_2,
    3: floating.figure_3,
    4: fixed.figure_4,
    5: fixed.figure_5,
    6: energy.figure_6,
}
_PAGE, _FIGURES_FILE = "reproduce.html", "reproduce.json"


def reproduce(
    *, figures: Collection[int] | None = None, output: str | Path | None = None
) -> ReproduceResult:
    """Measure `figures` (default: all), and write them on one page."""
    if unknown := set(figures or ()) - set(_FIGURES):
        raise InputError(f"--figure {min(unknown)}: the paper's results are Figs. 2 to 6")
    with OutputFolder(output or Path("build", "reproduce"), "reproduce") as folder:
        page, figures_file = folder.file(_PAGE), folder.file(_FIGURES_FILE)
        measured = []
        for number in sorted(set(figures or _FIGURES)):
            with progress(f"Measuring Fig. {number}"):
                measured.append(_FIGURES[number]())
        result = ReproduceResult(tuple(measured), folder.final(_PAGE))
        write_report(page, result)
        text = json.dumps(result.to_json(), indent=2, allow_nan=False)
        figures_file.write_text(text + "\n", encoding="utf-8")
    return result
