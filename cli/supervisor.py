"""A command runs in a child process, so that a signal ends it whatever it is doing.

Python handles a signal only between its own instructions, and one call into Numba, NumPy or a
parser can last minutes. The supervisor gives the command a moment to unwind, then kills it and
clears up what it had noted.
"""

import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..common import process
from ..common.work_folders import TEMPORARY, clear_abandoned, work_folder

_GRACE_SECONDS = 0.6
_REAPING_SECONDS = 0.4
_SHOW_CURSOR = "\x1b[?25h"


def supervise(command: Callable[[], None]) -> NoReturn:
    signals = {signal.SIGINT, signal.SIGTERM}
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signals.add(signal.SIGHUP)
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with work_folder(Path(tempfile.gettempdir()), TEMPORARY) as temporary:
        lifeline, held_end = os.pipe()
        if worker := os.fork():
            sys.exit(_watch(worker, signals, temporary))
        os.close(held_end)
        _work(command, signals, temporary, lifeline)


def _work(
    command: Callable[[], None], signals: set[signal.Signals], temporary: Path, lifeline: int
) -> NoReturn:
    def interrupt(number: int, frame: object) -> None:
        # Libraries that are cut short complain at length, and none of it is news.
        for stream in (1, 2):
            os.dup2(nowhere, stream)
        process.interrupt()

    def end_with_the_supervisor() -> None:
        os.read(lifeline, 1)
        process.EVERYONE.stop()
        os._exit(1)

    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.environ["TMPDIR"] = tempfile.tempdir = str(temporary)
    process.keep_notes_in(temporary)
    threading.Thread(target=end_with_the_supervisor, daemon=True).start()
    for number in signals:
        signal.signal(number, interrupt)
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, signals)
        command()
    finally:
        if process.EVERYONE.stopped:
            os._exit(1)  # without waiting for threads
    sys.exit()


def _watch(worker: int, signals: set[signal.Signals], temporary: Path) -> int:
    """The command's exit code, or 128 plus the number of the signal that ended it."""
    received: list[int] = []

    def send(number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(worker, number)

    def interrupt(number: int, frame: object) -> None:
        if not received:
            received.append(number)
            send(signal.SIGTERM)
            signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS)

    signal.signal(signal.SIGALRM, lambda *_: send(signal.SIGKILL))
    for number in signals:
        signal.signal(number, interrupt)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, signals)
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    for ignored in (*signals, signal.SIGALRM):
        signal.signal(ignored, signal.SIG_IGN)

    _clear_up(temporary)
    with suppress(OSError):  # after a hang-up there is no terminal
        if (received or code < 0) and os.isatty(2):
            print(_SHOW_CURSOR, file=sys.stderr)
        if code < 0 and not received:
            cause = ", most likely for want of memory" * (-code == signal.SIGKILL)
            print(
                f"error: the command ended with {signal.Signals(-code).name}{cause}",
                file=sys.stderr,
            )
    return 128 + received[0] if received else code if code >= 0 else 128 - code


def _clear_up(temporary: Path) -> None:
    groups = [int(note.name) for note in process.read_notes(temporary, "group")]
    for group in groups:
        process.kill_group(group)
    deadline = time.monotonic() + _REAPING_SECONDS
    for group in groups:
        with suppress(OSError):
            while time.monotonic() < deadline:
                os.killpg(group, 0)
                time.sleep(0.01)
    for prefix in process.read_notes(temporary, "folder"):
        clear_abandoned(prefix.parent, prefix.name)
