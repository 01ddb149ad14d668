"""Child processes that log to a file and never outlive us."""

import contextlib
import os
import signal
import subprocess
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path


@dataclass
class _Command:
    """What the command line's supervisor and its signals have to do with this process."""

    notes: Path | None = None
    shielded: bool = False


@dataclass
class Team:
    """Threads whose children are stopped together. A team that they form is stopped with them."""

    parent: "Team | None" = None
    dismissed: bool = False

    @property
    def stopped(self) -> bool:
        return self.dismissed or bool(self.parent and self.parent.stopped)

    def join(self) -> None:
        _team.set(self)

    def stop(self) -> None:
        """Kill their children, and let them start no more. It waits for none: the thread that a
        signal handler interrupts may hold the lock that `Popen.wait` takes."""
        self.dismissed = True
        for child, team in _running.copy().items():
            if team.stopped:
                kill_group(child.pid)


EVERYONE = Team()
_team = ContextVar("team", default=EVERYONE)
_running: dict[subprocess.Popen[bytes], Team] = {}
_command = _Command()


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
    raise_if_stopped()
    with log.open("ab") as sink, contextlib.ExitStack() as stack:
        with uninterrupted():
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
            _running[child] = _team.get()
            stack.enter_context(noted("group", child.pid))
            stack.callback(_finish, child)
        raise_if_stopped()
        code = _wait(child, timeout)
        # A tool that we killed has not failed.
        raise_if_stopped()
        return code


def _wait(child: subprocess.Popen[bytes], timeout: float | None) -> int:
    """With a timeout `Popen.wait` polls, which can double the time that a short run takes."""
    if timeout is None:
        return child.wait()
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        kill_group(child.pid)

    watchdog = threading.Timer(timeout, expire)
    watchdog.daemon = True
    try:
        watchdog.start()
        code = child.wait()
    finally:
        watchdog.cancel()
    if expired.is_set():
        raise subprocess.TimeoutExpired(child.args, timeout)
    return code


def _finish(child: subprocess.Popen[bytes]) -> None:
    kill_group(child.pid)
    del _running[child]
    child.wait()


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def raise_if_stopped() -> None:
    if _team.get().stopped:
        raise KeyboardInterrupt


@contextlib.contextmanager
def workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that run children. If the block raises they start no more, and unwind at once."""
    team = Team(_team.get())
    pool = ThreadPoolExecutor(count, initializer=team.join)
    try:
        yield pool
        pool.shutdown(cancel_futures=True)
    except BaseException:
        team.stop()
        pool.shutdown(cancel_futures=True)
        raise


def interrupt() -> None:
    """For a signal handler: stop every child, and unwind the main thread once."""
    if not EVERYONE.stopped:
        EVERYONE.stop()
        if not _command.shielded:
            raise KeyboardInterrupt


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """A short block that `interrupt` lets finish."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stopped_before, _command.shielded = EVERYONE.stopped, True
    try:
        yield
    finally:
        _command.shielded = False
    if EVERYONE.stopped and not stopped_before:
        raise KeyboardInterrupt


def keep_notes_in(folder: Path) -> None:
    _command.notes = folder


@contextlib.contextmanager
def noted(kind: str, what: int | Path) -> Iterator[None]:
    """Tell the supervisor, if there is one, what to clear up should we be killed in the block."""
    if _command.notes is None:
        yield
        return
    note = _command.notes / f"{uuid.uuid4().hex}.{kind}"
    note.symlink_to(str(what))  # unlike a file's text, a link's appears all at once
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def read_notes(folder: Path, kind: str) -> list[Path]:
    return [note.readlink() for note in folder.glob(f"*.{kind}")]


def telling_line(log: Path) -> str:
    """The first line of a tool's log that reports an error, or else its last line."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    errors = (line for line in lines if "error" in line.lower())
    return next(errors, lines[-1] if lines else "(the log is empty)")
