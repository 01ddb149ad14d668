"""The one way to run nextpnr."""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...common.errors import ToolError
from ...common.process import run_logged, telling_line
from ..yowasp import ready_command
from .parts import Part


def require_nextpnr(part: Part) -> None:
    target = part.family.target
    if not find_spec(f"yowasp_nextpnr_{target}"):
        raise ToolError(
            f"the {part.name} needs nextpnr: install ssslms with its extra [{target}], or run "
            f"`pip install yowasp-nextpnr-{target}`"
        )


def run_nextpnr(
    part: Part,
    netlist: str,
    options: Sequence[str],
    *,
    cwd: Path,
    log: Path | None = None,
    published_log: Path | None = None,
) -> dict[str, Any]:
    """Returns nextpnr's report. Like Yosys, it sees only the folder `cwd`."""
    command = [*ready_command(f"nextpnr-{part.family.target}"), *part.options, *options]
    command += ["--json", netlist, "--report", "report.json"]
    report, log = cwd / "report.json", log or cwd / "nextpnr.txt"
    report.unlink(missing_ok=True)
    status = run_logged(command, log=log, cwd=cwd, env={**os.environ, "YOWASP_MOUNT": "/=."})
    if status or not report.exists():
        where = f" (see {published_log})" if published_log else ""
        raise ToolError(f"nextpnr failed: {telling_line(log)}{where}")
    return json.loads(report.read_bytes())
