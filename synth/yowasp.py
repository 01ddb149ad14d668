"""The YoWASP tools (Yosys, nextpnr), which compile themselves to machine code on first use."""

import functools
import os
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import platformdirs
from filelock import FileLock

from ..common.errors import ToolError
from ..common.process import run_logged, telling_line
from ..common.progress import notice, progress


@functools.cache
def ready_command(tool: str) -> tuple[str, ...]:
    """The command that runs `tool`, such as "yosys" or "nextpnr-ecp5", once it is compiled.

    YoWASP writes its cache in place, so two first calls at once can crash; here they take turns.
    """
    try:
        version = metadata.version(f"yowasp-{tool}")
    except metadata.PackageNotFoundError:
        raise ToolError(f"{tool} is missing: install the Python package yowasp-{tool}") from None
    name = tool.replace("-", "_")
    script = f"import sys, yowasp_{name} as tool; sys.exit(tool.run_{name}(sys.argv[1:]))"
    command = (sys.executable, "-P", "-c", script)

    cache = Path(os.environ.get("YOWASP_CACHE_DIR") or platformdirs.user_cache_dir("YoWASP"))
    own_cache = cache / f"yowasp_{name}"
    own_cache.mkdir(parents=True, exist_ok=True)
    compiled = own_cache / f"ssslms-{version}-wasmtime-{metadata.version('wasmtime')}.compiled"
    with FileLock(own_cache / "ssslms.lock"):
        if not compiled.exists():
            notice(f"Compiling {tool} for this machine. This takes a minute or two, once.")
            with progress(f"Compiling {tool}"), tempfile.TemporaryDirectory() as folder:
                log = Path(folder, "log")
                if run_logged([*command, "-V"], log=log, cwd=Path(folder)):
                    raise ToolError(f"{tool} does not start: {telling_line(log)}")
            compiled.touch()
    return command
