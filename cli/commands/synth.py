from typing import Annotated

import typer

from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ecp5 (the default), ice40, xilinx, gowin or gates."),
    ] = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the core's area, and with --route its clock and sample rate on a part."""
    from ...design import load_design
    from ...flows.synth import synth
    from ...report.synth import show

    emit(synth(load_design(design, overrides), target=target, output=output), as_json, show)
