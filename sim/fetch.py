"""Fetches a program from conda-forge into a folder of its own, with no root and no conda client."""

import asyncio
import shutil
from pathlib import Path

import rattler
from filelock import FileLock, Timeout

from ..common.errors import ToolError
from ..common.progress import notice, progress

CHANNEL = "conda-forge"
_MARK = ".fetched-by-ssslms"


def fetch(spec: str, prefix: Path) -> None:
    """Install the conda match `spec` at `prefix`, which appears whole or not at all.

    Of two calls at once, the second waits for the first and then has nothing to do.
    """
    prefix.parent.mkdir(parents=True, exist_ok=True)
    before = _identity(prefix)
    lock = FileLock(prefix.with_name(f"{prefix.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        notice(f"Waiting for another ssslms that is fetching {prefix.name}.")
        lock.acquire()
    work = prefix.with_name(f"{prefix.name}.unfinished")
    try:
        if _identity(prefix) == before:
            shutil.rmtree(work, ignore_errors=True)
            _install(spec, prefix, work)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _identity(prefix: Path) -> int | None:
    return prefix.stat().st_ino if prefix.exists() else None


def _install(spec: str, prefix: Path, work: Path) -> None:
    if prefix.exists() and not (prefix / _MARK).exists():
        raise ToolError(f"{prefix} exists and ssslms did not write it: move it")
    try:
        asyncio.run(_download(spec, prefix, work))
    except Exception as error:  # rattler's errors share no base class
        reason = " ".join(str(error).rpartition("Caused by:")[2].split())
        raise ToolError(f"{CHANNEL} did not supply {spec}: {reason}") from None
    (work / "new" / _MARK).touch()
    if prefix.exists():
        prefix.rename(work / "replaced")
    (work / "new").rename(prefix)


async def _download(spec: str, prefix: Path, work: Path) -> None:
    records = await rattler.solve(
        [CHANNEL],
        [spec],
        gateway=rattler.Gateway(cache_dir=work / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # Verilator's scripts run on any Python, and a second one on PATH would shadow ours.
    records = [record for record in records if record.name.normalized != "python"]
    megabytes = sum(record.size or 0 for record in records) / 1e6
    notice(f"Downloading {prefix.name} from {CHANNEL} ({megabytes:.0f} MB) into {prefix}.")
    with progress(f"Fetching {prefix.name}"):
        await rattler.install(
            records,
            work / "new",
            alternative_target_prefix=prefix,
            cache_dir=work / "packages",
            execute_link_scripts=False,
            show_progress=False,
        )
