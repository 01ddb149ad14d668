from ...common.errors import ToolError
from ..options import JsonOption, emit


def command(as_json: JsonOption = False) -> None:
    """Fetch missing simulators, and list the tools with their versions."""
    from ...flows.setup import setup
    from ...report.setup import show_setup

    result = setup()
    emit(result, as_json, show_setup)
    if result.missing:
        raise ToolError("\nerror: ".join(tool.detail for tool in result.missing))
