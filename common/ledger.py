"""An output folder's list of the files that ssslms wrote there, and of what it wrote in each."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .errors import InputError

LEDGER = ".ssslms-files.json"
UNKNOWN = "unknown"

# A ledger of release 0.1.0 gives each file's owner and nothing more.
_OWNERS_OF_EVIDENCE = ("build", "verify", "synth", "power", "signoff")
_OWNERS_WITH_NO_CORE = ("reproduce", "swarm")


@dataclass(frozen=True)
class Entry:
    owner: str
    core: str | None = None
    home: str | None = None
    """For a core's results, the folder that they share: "" or, for a further core, "NAME/"."""
    verilog: str | None = None
    """For evidence, the SHA-256 of the Verilog that it is about."""
    sha256: tuple[str, ...] = ()
    """The file's own, and while it is being replaced its successor's. Empty if not recorded."""


def sha256(content: Path | str) -> str:
    if isinstance(content, str):
        return hashlib.sha256(content.encode()).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_ledger(root: Path) -> dict[str, Entry]:
    """Only the entries that are still plain files inside `root`."""
    path = root / LEDGER
    if not path.exists():
        return {}
    try:
        listed = dict(json.loads(path.read_text(encoding="utf-8")))
        core = next((Path(name).stem for name in listed if name.endswith(".core")), None)
        entries = {name: _entry(fields, core) for name, fields in listed.items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(f"{path} is damaged: choose another folder with -o") from None
    return {name: entry for name, entry in entries.items() if _is_plain_file(root, name)}


def write_ledger(root: Path, entries: dict[str, Entry], draft: Path) -> None:
    listed = {name: asdict(entry) for name, entry in sorted(entries.items())}
    draft.write_text(json.dumps(listed, indent=1) + "\n", encoding="utf-8")
    draft.replace(root / LEDGER)


def _entry(fields: Any, generated_core: str | None) -> Entry:
    if not isinstance(fields, str):
        return Entry(**fields | {"sha256": tuple(fields["sha256"])})
    if fields.startswith(_OWNERS_WITH_NO_CORE):
        return Entry(fields)
    home = None if fields == "generate" else ""
    verilog = UNKNOWN if fields.startswith(_OWNERS_OF_EVIDENCE) else None
    return Entry(fields, generated_core, home, verilog)


def _is_plain_file(root: Path, name: str) -> bool:
    path = root / name
    inside = path.parent.resolve().is_relative_to(root.resolve())
    return inside and path.is_file() and not path.is_symlink()
