from typing import Annotated

import typer

from ...common.errors import CheckError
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
from ..workload_options import (
    BaudOption,
    ChannelOption,
    DOption,
    ErleOption,
    MisalignmentOption,
    SeedOption,
    SnrOption,
    XOption,
)


def command(
    design: DesignArgument = "paper",
    channel: ChannelOption = None,
    baud: BaudOption = None,
    snr: SnrOption = None,
    x: XOption = None,
    d: DOption = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    erle: ErleOption = None,
    misalignment: MisalignmentOption = None,
    smallest: Annotated[
        bool, typer.Option("--smallest", help="Also find the fewest taps and bits that will do.")
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Leave this design key as it is. May be repeated."),
    ] = None,
    effort: Annotated[
        float, typer.Option(metavar="FACTOR", help="Scales the work, and so the time.")
    ] = 1.0,
    seed: SeedOption = 0,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the steps and schedule that converge soonest on your signals or channel.

    Without --erle or --misalignment, the goal is an ERLE 3 dB short of where the design settles.
    """
    from ...design import load_design
    from ...flows.tune import tune
    from ...report.tune import failure, show

    result = tune(
        load_design(design, overrides),
        channel=channel,
        baud=baud,
        x=x,
        d=d,
        coding=Coding(codes, offset_binary, radix, full_scale),
        snr_db=snr,
        erle_db=erle,
        misalignment_db=misalignment,
        smallest=smallest,
        keep=keep or (),
        effort=effort,
        seed=seed,
        output=output,
    )
    emit(result, as_json, show)
    if not result.met:
        raise CheckError(failure(result))
