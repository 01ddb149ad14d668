"""Finished measurements, one JSON line each, so that a sweep can resume."""

import contextlib
import json
from pathlib import Path

from ...common.output import GrowingFile, Inputs
from .results import Figures

NAME = "sweep-journal.jsonl"


class Journal:
    """Lines are only ever appended, so a kill can spoil the last one and no other."""

    def __init__(self, root: Path, core: str, inputs: Inputs = ()) -> None:
        self.figures: dict[str, Figures] = {}
        with GrowingFile(root, "sweep journal", core, inputs) as folder:
            self.path = folder.reserve(NAME)
        text = self.path.read_bytes()
        for line in text.splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                self.figures[entry["key"]] = dict(entry["figures"])
        if text and not text.endswith(b"\n"):
            self._append("")

    def record(self, key: str, figures: Figures) -> None:
        self.figures[key] = figures
        self._append(json.dumps({"key": key, "figures": figures}))

    def _append(self, line: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
