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


def command(
    design: DesignArgument = "paper",
    simulator: Annotated[
        str | None,
        typer.Option("--sim", metavar="NAME", help="icarus or verilator (default: the quicker)."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of all stimuli and stalls.")] = 0,
    verilog: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Check this copy of the core, edited or synthesised. Repeat it for cell models.",
        ),
    ] = None,
    x: Annotated[
        list[str] | None,
        typer.Option("--x", metavar="FILE[:CHANNEL]", help="Also check on this input, as in run."),
    ] = None,
    d: Annotated[
        str | None,
        typer.Option("--d", metavar="FILE[:CHANNEL]", help="The desired signal for --x."),
    ] = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    train: Annotated[
        int | None,
        typer.Option(metavar="N", help="Train an equaliser on the first N symbols of d only."),
    ] = None,
    tests: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="NAME", help="Run only this test. May be repeated."),
    ] = None,
    length: Annotated[
        str, typer.Option("--length", metavar="LENGTH", help="quick, normal or long.")
    ] = "normal",
    waves: Annotated[bool, typer.Option("--waves", help="Save each test's waveforms.")] = False,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the Verilog against the model, bit for bit and clock by clock, with cocotb."""
    from ...common.errors import CheckError
    from ...design import load_design
    from ...flows.verify import verify
    from ...report.verify import show

    settings = [word for key in overrides or () for word in ("--set", key)]
    result = verify(
        load_design(design, overrides),
        simulator=simulator,
        seed=seed,
        verilog=verilog or (),
        x=x or (),
        d=d,
        coding=Coding(codes, offset_binary, radix, full_scale),
        train=train,
        tests=tests or (),
        length=length.lower(),
        waves=waves,
        output=output,
        arguments=[design, *settings, *(["-o", str(output)] if output else [])],
    )
    emit(result, as_json, show)
    if not result.passed:
        raise CheckError(result.complaint)
