from typing import Annotated

import typer

from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="The synthesis target (default: ecp5).")
    ] = None,
    route: Annotated[bool, typer.Option("--route", help="Place and route, for Fmax.")] = False,
    device: Annotated[
        str | None, typer.Option(metavar="PART", help="The part to fit, such as iCE40UP5K.")
    ] = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate, verify, synthesise and measure a core, and write report.html."""
    from ...common.errors import CheckError
    from ...design import load_design
    from ...flows.build import build
    from ...report.build import show

    chosen = load_design(design, overrides)
    result = build(chosen, target=target, route=route, device=device, output=output)
    emit(result, as_json, show)
    if result.complaint:
        raise CheckError(result.complaint)
