from typing import Annotated

import typer

from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of every random choice.")] = 0,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STAGE",
            help="Run only icarus, verilator, coverage, mutation, proofs, netlists, designs or "
            "soak. May be repeated.",
        ),
    ] = None,
    mutants: Annotated[int, typer.Option(metavar="N", help="Random mutants to try.")] = 400,
    designs: Annotated[int, typer.Option(metavar="N", help="Random designs to check.")] = 20,
    soak: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Samples in the soak (default: a few minutes', up to 100 million)."
        ),
    ] = None,
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Gather sign-off evidence: coverage, mutation, proofs, netlists, random designs, a soak."""
    from ...common.errors import CheckError, ToolError
    from ...design import load_design
    from ...flows.signoff import signoff
    from ...report.signoff import show

    result = signoff(
        load_design(design, overrides),
        seed=seed,
        only=[stage.lower() for stage in only or ()],
        mutants=mutants,
        designs=designs,
        soak_samples=soak,
        output=output,
    )
    emit(result, as_json, show)
    if result.having("failed"):
        raise CheckError(result.verdict)
    if any(stage.wanted for stage in result.having("not run")):
        raise ToolError(result.verdict)
