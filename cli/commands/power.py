from pathlib import Path
from typing import Annotated

import typer

from ...signals.coding import Coding
from ..options import (
    CodesOption,
    DesignArgument,
    FullScaleOption,
    JsonOption,
    OffsetBinaryOption,
    OutputOption,
    RadixOption,
    SetOption,
    emit,
)
from ..workload_options import BaudOption


def command(
    design: DesignArgument = "paper",
    x: Annotated[
        list[str] | None,
        typer.Option(
            "--x", metavar="FILE[:CHANNEL]", help="Your own input, in place of built-in stimuli."
        ),
    ] = None,
    d: Annotated[
        str | None, typer.Option("--d", metavar="FILE[:CHANNEL]", help="Your own desired signal.")
    ] = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    samples: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many samples to simulate (default: by the design)."),
    ] = None,
    channel: Annotated[
        str | None,
        typer.Option(
            metavar="KIND|FILE",
            help="The channel: sparse (default), dispersive, or a file as for tune.",
        ),
    ] = None,
    baud: BaudOption = None,
    pam_spacing: Annotated[
        float | None,
        typer.Option(metavar="STEP", help="Built-in PAM-5 at 0, ±STEP, ±2·STEP (default: 0.25)."),
    ] = None,
    liberty: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Your cell library; repeat it for each file (default: a table of IHP's SG13G2).",
        ),
    ] = None,
    clock_mhz: Annotated[
        float, typer.Option(metavar="MHZ", help="The clock at which power is stated.")
    ] = 10.0,
    target: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="gates; or ecp5, ice40, xilinx or gowin, for activity and SAIF with no energy.",
        ),
    ] = "gates",
    netlist: Annotated[
        bool, typer.Option("--netlist", help="Also write the gate netlist and its SAIF.")
    ] = False,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure toggles, energy and power on standard cells, glitches included."""
    from ...common.progress import notice
    from ...design import load_design
    from ...flows.power import power
    from ...report.power import show

    result = power(
        load_design(design, overrides),
        x=x,
        d=d,
        coding=Coding(codes, offset_binary, radix, full_scale),
        samples=samples,
        channel=channel,
        baud=baud,
        pam_spacing=pam_spacing,
        liberty=liberty,
        clock_mhz=clock_mhz,
        target=target,
        netlist=netlist,
        output=output,
    )
    emit(result, as_json, show)
    if as_json:
        for warning in result.warnings:
            notice(f"warning: {warning}")
