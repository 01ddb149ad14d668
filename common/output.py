"""The output folder: files appear whole or not at all, and replace only what is as we wrote it."""

import itertools
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Self

from filelock import FileLock

from .errors import InputError
from .ledger import LEDGER, Entry, read_ledger, sha256, write_ledger
from .process import uninterrupted
from .progress import notice
from .work_folders import clear_abandoned, work_folder

BACKUP = "ssslms-backup"
_UNFINISHED, _CLAIM = ".unfinished-", "claim"
_WAY_OUT = "move it, or choose another folder with -o"

Inputs = Iterable[Path | str]


class OutputFolder:
    """A transaction on `root`, on behalf of one `owner` (a command, or a command and target).

    Write to `file(name)`. When the block ends normally those files move into `root`, and what
    the same owner wrote before and did not write again is removed. When it raises, only `*.log`
    files move, so that the error can point to them. `scratch` is never published.

    A file that has changed since we wrote it is the user's. `inputs` are files that the command
    reads. Neither is ever replaced or removed.
    """

    def __init__(self, root: Path | str, owner: str, inputs: Inputs = ()) -> None:
        self.root = Path(root).absolute()
        self._entry = Entry(owner)
        self._inputs = [Path(path).absolute() for path in inputs]
        self._lock = FileLock(self.root / f"{LEDGER}.lock")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                self.root.mkdir(parents=True, exist_ok=True)
                self._work = stack.enter_context(work_folder(self.root, _UNFINISHED))
            except OSError as error:
                raise InputError(f"cannot write to {self.root}: {error.strerror}") from None
            self._staging, self.scratch = self._work / "files", self._work / "scratch"
            self._staging.mkdir()
            self.scratch.mkdir()
            self._settle()
            self._cleanup = stack.pop_all()
        return self

    def file(self, name: str) -> Path:
        """Where to write `name`. Ask before long work: a name that is taken is refused here."""
        self._require_free(self._placed(name), read_ledger(self.root))
        return self._staged(name)

    def write(self, name: str, text: str) -> None:
        """A file that holds this very text already is no obstacle, whoever wrote it."""
        if not self._holds(self._placed(name), sha256(text)):
            self.file(name)
        self._staged(name).write_text(text, encoding="utf-8", newline="\n")

    def final(self, name: str) -> Path:
        """Where `name` will be once the block has ended."""
        return self.root / self._placed(name)

    def withdraw(self) -> None:
        """Remove the owner's earlier files now: an old verdict must not outlive a failed rerun."""
        self._publish({}, replace_earlier=True)

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        with self._cleanup:
            staged = sorted(self._staging.rglob("*" if kind is None else "*.log"))
            digests = {
                path.relative_to(self._staging).as_posix(): sha256(path)
                for path in staged
                if path.is_file()
            }
            if digests or kind is None:
                self._publish(digests, replace_earlier=kind is None)

    def _settle(self) -> None:
        """Decide where the files go."""

    def _supersedes(self, entry: Entry) -> bool:
        return entry.owner == self._entry.owner and entry.core in (self._entry.core, None)

    def _placed(self, name: str) -> str:
        return (self._entry.home or "") + name

    def _staged(self, name: str) -> Path:
        path = self._staging / self._placed(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _publish(self, digests: dict[str, str], *, replace_earlier: bool) -> None:
        with self._lock:
            ledger = read_ledger(self.root)
            changed = [name for name, digest in digests.items() if not self._holds(name, digest)]
            for name in changed:
                self._require_free(name, ledger)
            outdated = [
                name
                for name, entry in ledger.items()
                if replace_earlier and name not in digests and self._supersedes(entry)
            ]
            removable = [name for name in outdated if self._may_remove(name, ledger[name])]
            with uninterrupted():
                self._back_up([n for n in removable + changed if n in ledger], ledger)
                for name in removable:
                    self._remove(name)
                    del ledger[name]
                # The ledger goes first: a crash must not leave our files looking like the user's.
                self._record(digests, ledger, earlier_too=True)
                for name in changed:
                    (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                    (self._staging / name).replace(self.root / name)
                self._record(digests, ledger, earlier_too=False)

    def _record(self, digests: dict[str, str], ledger: dict[str, Entry], earlier_too: bool) -> None:
        for name, digest in digests.items():
            earlier = ledger[name].sha256 if earlier_too and name in ledger else ()
            ledger[name] = replace(self._entry, sha256=(*earlier, digest))
        write_ledger(self.root, ledger, self._work / LEDGER)

    def _back_up(self, names: list[str], ledger: dict[str, Entry]) -> None:
        """With no hash on record, there is no telling whether the user has edited a file."""
        if doubtful := [name for name in names if not ledger[name].sha256]:
            folders = (self.root / BACKUP / str(number) for number in itertools.count(1))
            folder = next(f for f in folders if not any((f / name).exists() for name in doubtful))
            for name in doubtful:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).replace(folder / name)
            notice(f"note: in case you edited them, an earlier release's files are in {folder}")

    def _remove(self, name: str) -> None:
        path = self.root / name
        path.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in path.parents[: name.count("/")]:
                parent.rmdir()

    def _may_remove(self, name: str, entry: Entry) -> bool:
        if not self._is_edited(name, entry):
            return not self._is_input(name)
        if entry.verilog:
            notice(f"note: {self.root / name} is out of date, and stays since it has been edited")
        return False

    def _holds(self, name: str, digest: str) -> bool:
        return (self.root / name).is_file() and sha256(self.root / name) == digest

    def _is_edited(self, name: str, entry: Entry) -> bool:
        return bool(entry.sha256) and sha256(self.root / name) not in entry.sha256

    def _is_input(self, name: str) -> bool:
        path = self.root / name
        return path.exists() and any(each.exists() and path.samefile(each) for each in self._inputs)

    def _require_free(self, name: str, ledger: dict[str, Entry]) -> None:
        path, entry = self.root / name, ledger.get(name)
        if self._is_input(name):
            raise InputError(f"{path} is an input of this command: choose another folder with -o")
        if entry is None:
            if path.exists() or path.is_symlink():
                raise InputError(f"{path} exists and ssslms did not write it: {_WAY_OUT}")
        elif self._is_edited(name, entry):
            raise InputError(f"{path} has been edited since ssslms wrote it: {_WAY_OUT}")
        elif not self._supersedes(entry):
            core = f" for the core {entry.core}" if entry.core else ""
            raise InputError(f"{path} was written by `ssslms {entry.owner}`{core}: {_WAY_OUT}")
        for parent in path.parents[: name.count("/")]:
            if parent.exists() and not parent.is_dir():
                raise InputError(f"{parent} is not a folder: move it, or choose another with -o")


class CoreFolder(OutputFolder):
    """The files that bear a core's name. Evidence about other `verilog` of that name goes."""

    def __init__(self, root: Path | str, core: str, verilog: str, inputs: Inputs = ()) -> None:
        super().__init__(root, "generate", inputs)
        self._entry = replace(self._entry, core=core)
        self._verilog = sha256(verilog)

    def _supersedes(self, entry: Entry) -> bool:
        stale = entry.verilog not in (None, self._verilog)
        return super()._supersedes(entry) or (stale and entry.core in (self._entry.core, None))


class ResultFolder(OutputFolder):
    """Results for a `core`, whose file names do not bear its name. The first core to have any in
    `root` keeps them there, and each further core has a folder of its own name.

    Evidence gives the SHA-256 of the `verilog` that it is about.
    """

    def __init__(
        self,
        root: Path | str,
        owner: str,
        core: str,
        inputs: Inputs = (),
        verilog: str | None = None,
    ) -> None:
        super().__init__(root, owner, inputs)
        self._entry = Entry(owner, core, "", verilog)

    def _settle(self) -> None:
        core = self._entry.core
        with self._lock:
            taken = {(e.core, e.home) for e in read_ledger(self.root).values()} | self._claims()
            homes = [home for name, home in taken if name == core and home is not None]
            others = [name for name, home in taken if name and home == ""]
            home = min(homes, default=f"{core}/" if others else "")
            (self._work / _CLAIM).write_text(f"{core} {home}", encoding="utf-8")
        self._entry = replace(self._entry, home=home)
        if home and not homes:
            where = self.root / home
            notice(f"note: {self.root} holds results for {others[0]}, so {core}'s go to {where}")

    def _claims(self) -> set[tuple[str | None, str | None]]:
        """The core and home of each command that is at work here now."""
        clear_abandoned(self.root, _UNFINISHED)
        claims: set[tuple[str | None, str | None]] = set()
        for path in self.root.glob(f"{_UNFINISHED}*/{_CLAIM}"):
            with suppress(OSError):
                core, _, home = path.read_text(encoding="utf-8").partition(" ")
                claims.add((core, home))
        return claims


class GrowingFile(ResultFolder):
    """For a file that is only ever appended to, so that it is neither replaced nor removed."""

    def reserve(self, name: str) -> Path:
        entry = read_ledger(self.root).get(self._placed(name))
        if self._is_input(self._placed(name)) or not (entry and entry.owner == self._entry.owner):
            self.file(name).touch()
        return self.final(name)

    def _supersedes(self, entry: Entry) -> bool:
        return False
