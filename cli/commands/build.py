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
    keys_set,
)
from ..workload_options import (
    BaudOption,
    ChannelOption,
    DOption,
    FitXOption,
    SnrOption,
    TrainOption,
)


def command(
    design: DesignArgument = "paper",
    x: FitXOption = None,
    d: DOption = None,
    channel: ChannelOption = None,
    baud: BaudOption = None,
    snr: SnrOption = None,
    device: Annotated[
        str | None, typer.Option(metavar="PART", help="The part to fit, such as iCE40UP5K.")
    ] = None,
    rate: Annotated[
        str | None,
        typer.Option(metavar="HZ", help="The sample rate to carry: 48k. Default: a WAV's own."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="The synthesis target (default: ecp5).")
    ] = None,
    route: Annotated[bool, typer.Option("--route", help="Place and route, for Fmax.")] = False,
    train: TrainOption = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate, verify, synthesise and measure a core, and write report.html.

    A preset is first fitted to --x and --d or to --channel, and to the rate. A design file is
    taken as it is.
    """
    from ...common.errors import CheckError
    from ...design import PRESETS, load_design
    from ...flows.build import build
    from ...report.build import show

    result = build(
        load_design(design, overrides),
        x=x,
        d=d,
        coding=Coding(codes, offset_binary, radix, full_scale),
        train=train,
        channel=channel,
        baud=baud,
        snr_db=snr,
        fit=design.lower() in PRESETS,
        keep=keys_set(overrides),
        rate=rate,
        target=target,
        route=route,
        device=device,
        output=output,
    )
    emit(result, as_json, show)
    if result.complaint:
        raise CheckError(result.complaint)
