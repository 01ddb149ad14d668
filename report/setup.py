"""The list of tools that `ssslms setup` prints."""

from ..studies.toolchain.results import SetupResult
from .terminal import badge, print_table


def show_setup(result: SetupResult) -> None:
    rows = [
        (tool.name, badge("fail", "missing"), "")
        if tool in result.missing
        else (tool.name, tool.version or "not installed", tool.detail)
        for tool in result.tools
    ]
    print_table(("tool", "version", "source"), rows, left=3)
