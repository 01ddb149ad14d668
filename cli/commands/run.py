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
from ..workload_options import TrainOption


def command(
    x: Annotated[
        list[str],
        typer.Option(
            "--x",
            metavar="FILE[:CHANNEL]",
            help="The input's file. For several inputs, repeat it or write FILE:0,1,2.",
        ),
    ],
    d: Annotated[
        str | None,
        typer.Option(
            "--d",
            metavar="FILE[:CHANNEL]",
            help="The desired signal: the microphone, the victim line or the symbols sent. "
            'With job = "enhance" it is x, and a blind core needs none.',
        ),
    ] = None,
    design: DesignArgument = "paper",
    train: TrainOption = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Add floating-point filters, such as NLMS.")
    ] = False,
    true_path: Annotated[
        str | None,
        typer.Option(
            metavar="FILE[:CHANNEL]",
            help="For active noise control: close the loop through this response, and not through "
            "the design's secondary_path.",
        ),
    ] = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Filter your signals through the bit-exact model, and say which settings would help."""
    from ...common.progress import notice
    from ...design import load_design
    from ...flows.run import run
    from ...report.run import show

    chosen = load_design(design, overrides)
    result = run(
        chosen,
        x,
        d,
        output=output,
        coding=Coding(codes, offset_binary, radix, full_scale),
        train=train,
        compare=compare,
        true_path=true_path,
    )
    emit(result, as_json, show)
    if as_json:
        for advice in result.advice:
            notice(f"warning: {advice.line}")
