from pathlib import Path
from typing import Annotated

import typer

from ..options import JsonOption, emit


def command(
    figures: Annotated[
        list[int] | None,
        typer.Option("--figure", metavar="N", help="Only this figure, 2 to 6. May be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Output folder (default: build/reproduce)."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the SSSLMS paper's figures afresh, with a verdict on each claim."""
    from ...flows.reproduce import reproduce
    from ...report.reproduce import show

    emit(reproduce(figures=figures, output=output), as_json, show)
