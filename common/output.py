"""The output folder: files appear whole or not at all, and replace only files that we wrote."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import Self

from filelock import FileLock

from .errors import InputError

LEDGER = ".ssslms-files.json"


class OutputFolder:
    """A transaction on `root`, on behalf of one `owner` (a command, or a command and target).

    Write to `file(name)`. When the block ends normally those files move into `root`, and what
    the same owner wrote before and did not write again is removed. When it raises, only `*.log`
    files move, so that the error can point to them. `scratch` is never published.

    `inputs` are files that the command reads: they are never replaced, even if we wrote them.
    """

    def __init__(self, root: Path | str, owner: str, inputs: Iterable[Path | str] = ()) -> None:
        self.root = Path(root).absolute()
        self.owner = owner
        self._inputs = {Path(path).resolve() for path in inputs}

    def __enter__(self) -> Self:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._work = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=self.root))
        except OSError as error:
            raise InputError(f"cannot write to {self.root}: {error.strerror}") from None
        self._staging = self._work / "files"
        self.scratch = self._work / "scratch"
        self._staging.mkdir()
        self.scratch.mkdir()
        return self

    def file(self, name: str) -> Path:
        """Where to write `name`. Ask before long work: a name that is taken is refused here."""
        self._require_free(name, self._read_ledger())
        path = self._staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def final(self, name: str) -> Path:
        """Where `name` will be once the block has ended."""
        return self.root / name

    def withdraw(self) -> None:
        """Remove the owner's earlier files now: an old verdict must not outlive a failed rerun."""
        self._publish([], replace_earlier=True)

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            staged = sorted(self._staging.rglob("*" if kind is None else "*.log"))
            names = [p.relative_to(self._staging).as_posix() for p in staged if p.is_file()]
            if names or kind is None:
                self._publish(names, replace_earlier=kind is None)
        finally:
            shutil.rmtree(self._work, ignore_errors=True)

    def _publish(self, names: list[str], *, replace_earlier: bool) -> None:
        with FileLock(self.root / f"{LEDGER}.lock"):
            ledger = self._read_ledger()
            for name in names:
                self._require_free(name, ledger)
            if replace_earlier:
                for name in [n for n, owner in ledger.items() if owner == self.owner]:
                    if name not in names and self.final(name).resolve() not in self._inputs:
                        self.final(name).unlink(missing_ok=True)
                        del ledger[name]
            # The ledger goes first: a crash must not leave files of ours that look like the user's.
            ledger.update(dict.fromkeys(names, self.owner))
            draft = self._work / LEDGER
            draft.write_text(json.dumps(ledger, indent=1, sort_keys=True), encoding="utf-8")
            draft.replace(self.root / LEDGER)
            for name in names:
                self.final(name).parent.mkdir(parents=True, exist_ok=True)
                (self._staging / name).replace(self.final(name))

    def _read_ledger(self) -> dict[str, str]:
        path = self.root / LEDGER
        if not path.exists():
            return {}
        try:
            entries = dict(json.loads(path.read_text(encoding="utf-8")))
        except (ValueError, TypeError):
            raise InputError(f"{path} is damaged: choose another folder with -o") from None
        root = self.root.resolve()
        return {
            n: o for n, o in entries.items() if (root / n).parent.resolve().is_relative_to(root)
        }

    def _require_free(self, name: str, ledger: dict[str, str]) -> None:
        path = self.final(name)
        if path.resolve() in self._inputs:
            raise InputError(f"{path} is an input of this command: choose another folder with -o")
        if path.is_dir() or ((path.exists() or path.is_symlink()) and name not in ledger):
            raise InputError(
                f"{path} exists and ssslms did not write it: move it, or choose another folder "
                "with -o"
            )
        for parent in path.parents[: name.count("/")]:
            if parent.exists() and not parent.is_dir():
                raise InputError(f"{parent} is not a folder: move it, or choose another with -o")
