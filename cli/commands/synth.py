from typing import Annotated

import typer

from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ecp5 (the default), ice40, xilinx, gowin or gates."),
    ] = None,
    route: Annotated[
        bool, typer.Option("--route", help="Place and route too (ECP5 and iCE40), for Fmax.")
    ] = False,
    device: Annotated[
        str | None,
        typer.Option(
            metavar="PART",
            help="The part to fit, such as LFE5U-25F-6BG381C or iCE40UP5K. --route defaults to "
            "LFE5UM5G-85F, or for ice40 to iCE40UP5K.",
        ),
    ] = None,
    rate: Annotated[
        str | None,
        typer.Option(metavar="HZ", help="Route, and fail unless this sample rate is met: 48k."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The placer's seed.")
    ] = 1,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the core's area, and with --route its clock and sample rate on a part."""
    from ...design import load_design
    from ...flows.synth import synth
    from ...report.synth import show

    chosen = load_design(design, overrides)
    result = synth(
        chosen, target=target, route=route, device=device, rate=rate, seed=seed, output=output
    )
    emit(result, as_json, show)
    if result.rate and not result.rate.carried:
        raise typer.Exit(1)
