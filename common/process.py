"""Child processes that log to a file and never outlive us."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_running: set[subprocess.Popen[bytes]] = set()
_abandoned: set[ThreadPoolExecutor] = set()


def run_logged(
    command: Sequence[str | Path],
    *,
    log: Path,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> int:
    """Run `command`, append its output to `log` and return its exit code.

    Raises `subprocess.TimeoutExpired` after `timeout` seconds.
    """
    with log.open("ab") as sink:
        # A session of its own lets one signal reach grandchildren such as make's compilers.
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        _running.add(child)
        try:
            code = None if _abandoned else child.wait(timeout)
            if code is None or _abandoned:
                raise KeyboardInterrupt
            return code
        finally:
            _stop(child)
            _running.discard(child)


@contextlib.contextmanager
def workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that run children. After Ctrl-C they start no more, and unwind at once."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except KeyboardInterrupt:
        _abandoned.add(pool)
        stop_children()
        raise
    finally:
        try:
            pool.shutdown(cancel_futures=True)
        finally:
            _abandoned.discard(pool)


def stop_children() -> None:
    """Stop every running child, those that other threads are waiting for included."""
    for child in list(_running):
        _stop(child)


def _stop(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def telling_line(log: Path) -> str:
    """The first line of a tool's log that reports an error, or else its last line."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    errors = (line for line in lines if "error" in line.lower())
    return next(errors, lines[-1] if lines else "(the log is empty)")
