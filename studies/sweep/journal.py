"""Finished measurements, one JSON line each, so that a sweep can resume."""

import contextlib
import json
from pathlib import Path

from ...common.output import OutputFolder
from .results import Figures

NAME = "sweep-journal.jsonl"


class Journal:
    """Lines are only ever appended, so a kill can spoil the last one and no other."""

    def __init__(self, root: Path) -> None:
        self.figures: dict[str, Figures] = {}
        with OutputFolder(root, "sweep journal") as folder:
            draft, self.path = folder.file(NAME), folder.final(NAME)
            kept = self.path.read_bytes().splitlines() if self.path.exists() else []
            for line in kept:
                with contextlib.suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    self.figures[entry["key"]] = dict(entry["figures"])
            draft.write_text("".join(map(self._line, self.figures)), encoding="utf-8")

    def record(self, key: str, figures: Figures) -> None:
        self.figures[key] = figures
        with self.path.open("a", encoding="utf-8") as file:
            file.write(self._line(key))

    def _line(self, key: str) -> str:
        return json.dumps({"key": key, "figures": self.figures[key]}) + "\n"
