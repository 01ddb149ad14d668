"""The one way to run Yosys."""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path

from ..common.errors import ToolError
from ..common.process import run_logged, telling_line
from .yowasp import ready_command

# Yosys catches no failed allocation, so all that its runtime can report is an uncaught exception.
_OUT_OF_MEMORY = re.compile(
    "thrown Wasm exception|bad_alloc|MemoryError|Cannot allocate memory|out of memory", re.I
)


def run_yosys(
    script: str | Sequence[str],
    *,
    cwd: Path,
    log: Path | None = None,
    published_log: Path | None = None,
    timeout: float | None = None,
) -> str:
    """Run `script` (text, or one command an item) in the folder `cwd`, and return its log.

    Yosys sees that folder and no other, so name files relative to it: its sandbox has a private
    temp folder, in which absolute paths would fail to read and writes would vanish.

    The log is also copied to `log`. A failure raises `ToolError` with the line that matters, and
    points to `published_log` if the log will end up there. A `timeout`, in seconds, raises
    `subprocess.TimeoutExpired`. Calls that run at the same time need folders of their own.
    """
    script_file, own_log, console = (cwd / f"yosys.{end}" for end in ("ys", "txt", "out"))
    text = script if isinstance(script, str) else "\n".join(script)
    script_file.write_text(text + "\n", encoding="utf-8")
    own_log.write_bytes(b"")
    console.write_bytes(b"")
    # Stdout goes silent after the first call to ABC, so the log comes from -l.
    command = [*ready_command("yosys"), "-q", "-l", own_log.name, "-s", script_file.name]
    env = {**os.environ, "YOWASP_MOUNT": "/=."}
    status = run_logged(command, log=console, cwd=cwd, env=env, timeout=timeout)

    output = own_log.read_text(encoding="utf-8", errors="replace")
    if status:
        output += console.read_text(encoding="utf-8", errors="replace")
    if log:
        log.write_text(output, encoding="utf-8")
    if status:
        where = published_log or log
        raise ToolError(_cause(status, output, console) + (f" (see {where})" if where else ""))
    return output


def _cause(status: int, output: str, console: Path) -> str:
    if status == -signal.SIGKILL or _OUT_OF_MEMORY.search(console.read_text(errors="replace")):
        return (
            "Yosys seems to have run out of memory, of which it can use at most 4 GB on any "
            'machine: try architecture = "folded", or fewer taps or lanes'
        )
    errors = (line.strip() for line in output.splitlines() if "ERROR:" in line)
    return f"Yosys failed: {next(errors, None) or telling_line(console)}"
