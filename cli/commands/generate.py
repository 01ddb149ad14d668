from ..options import DesignArgument, JsonOption, OutputOption, SetOption, emit


def command(
    design: DesignArgument = "paper",
    overrides: SetOption = None,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the Verilog, its manifest, a testbench and integration files."""
    from ...design import load_design
    from ...flows.generate import generate
    from ...report.terminal import print_fields

    result = generate(load_design(design, overrides), output=output)
    emit(result, as_json, lambda done: print_fields(list(done.to_json().items())))
