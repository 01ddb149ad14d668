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
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=A,B,C",
            help="A design key and its values, such as taps=16,32 or guard_bits=0..4. "
            "Repeat it for a grid.",
        ),
    ],
    design: DesignArgument = "paper",
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Leave out quality, energy, area or fmax (the slowest)."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For area: ecp5 (default), ice40, xilinx, gowin, gates."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="PART", help="The part to route for, as for synth.")
    ] = None,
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
    seed: SeedOption = 0,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Measurements at once (default: one a core).")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure quality, area, Fmax and energy over a grid of designs. A rerun resumes."""
    from ...design import load_design
    from ...flows.sweep import sweep
    from ...report.sweep import show

    result = sweep(
        load_design(design, overrides),
        vary,
        skip=skip or (),
        target=target,
        device=device,
        channel=channel,
        baud=baud,
        x=x,
        d=d,
        coding=Coding(codes, offset_binary, radix, full_scale),
        snr_db=snr,
        erle_db=erle,
        misalignment_db=misalignment,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        output=output,
    )
    emit(result, as_json, show)
    if result.failed:
        raise CheckError(f"{len(result.failed)} of {len(result.rows)} points failed")
