"""Folders for work in progress. Each is locked while in use, so a killed run's can be cleared."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .process import noted

TEMPORARY = "ssslms-"
_LOCK = ".ssslms-lock"


@contextmanager
def work_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """A new folder in `parent`, which is removed after the block."""
    clear_abandoned(parent, prefix)
    folder, lock = _create(parent, prefix)
    try:
        with noted("folder", parent / prefix):
            try:
                yield folder
            finally:
                _remove(folder)
    finally:
        os.close(lock)


def clear_abandoned(parent: Path, prefix: str) -> None:
    """The system drops a lock when its process ends, however it ends."""
    for folder in parent.glob(f"{prefix}????????"):
        with suppress(OSError):
            if _is_ours(folder):
                with (folder / _LOCK).open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(folder)


def _is_ours(folder: Path) -> bool:
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        return False
    names = {path.name for path in folder.iterdir()}
    # Release 0.1.0 took no lock.
    return _LOCK in names or names == {"files", "scratch"}


def _create(parent: Path, prefix: str) -> tuple[Path, int]:
    while True:
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        lock = os.open(folder / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        with suppress(OSError):  # where there are no locks, nothing is cleared either
            fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / _LOCK).exists():
            return folder, lock
        os.close(lock)  # another run took it for abandoned before it was locked


def _remove(folder: Path) -> None:
    """The lock goes last: it is how a later run knows a folder whose removal was cut short."""
    with suppress(OSError):
        for inner in filter(Path.is_dir, folder.iterdir()):
            shutil.rmtree(inner, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
