from typing import Annotated

import typer

from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    clock: Annotated[
        float | None,
        typer.Option(
            metavar="MHZ",
            help="For the clock constraint (default: 10 if parallel, 100 if pipelined, 25 if "
            "folded).",
        ),
    ] = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the Verilog, its manifest, a testbench and integration files."""
    from ...design import load_design
    from ...flows.generate import generate
    from ...report.terminal import print_fields

    result = generate(load_design(design, overrides), output=output, clock_mhz=clock)
    emit(result, as_json, lambda done: print_fields(list(done.to_json().items())))
