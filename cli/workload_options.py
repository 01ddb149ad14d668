"""The options with which commands name what a design is tried on, and its goal."""

from typing import Annotated

import typer

ChannelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--channel",
        metavar="FILE[:COLUMN]",
        help="An impulse response, one tap a row, or a Touchstone file with --baud. "
        "Repeat it for each input.",
    ),
]
BaudOption = Annotated[
    str | None,
    typer.Option("--baud", metavar="RATE", help="A Touchstone channel's symbol rate: 10.3125G."),
]
XOption = Annotated[
    list[str] | None,
    typer.Option(
        "--x",
        metavar="FILE[:CHANNEL]",
        help="Your input signal, with --d or to pass through --channel. Repeat it for each input.",
    ),
]
FitXOption = Annotated[
    list[str] | None,
    typer.Option(
        "--x",
        metavar="FILE[:CHANNEL]",
        help="Your input signal, to fit the design to. Repeat it for each input.",
    ),
]
DOption = Annotated[
    str | None, typer.Option("--d", metavar="FILE[:CHANNEL]", help="Your desired signal.")
]
TrainOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Train an equaliser on the first N symbols of d (default: all, or none if it is "
        "blind), then on its own decisions.",
    ),
]
SnrOption = Annotated[
    float | None,
    typer.Option("--snr", metavar="DB", help="Noise below the channel's output (default: 40)."),
]
ErleOption = Annotated[
    float | None, typer.Option("--erle", metavar="DB", help="The ERLE to reach, such as 25.")
]
MisalignmentOption = Annotated[
    float | None,
    typer.Option("--misalignment", metavar="DB", help="The misalignment to reach, such as -30."),
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="Seeds all that is random.")]
