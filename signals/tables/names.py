"""Which column a user means."""

import re
from pathlib import Path

from ...common.errors import InputError
from .layout import Layout

_TIME = {"time", "t", "second", "seconds", "x-axis", "x(s)", "sequence"}
_LISTED = 12


def _folded(name: str) -> str:
    return "".join(name.casefold().lstrip("#").split())


def _bare(name: str) -> str:
    """Less a unit, a bit range or a path: CH1(V), CH1V, top/x[11:0]."""
    name = re.sub(r"[(\[][^(\[]*[)\]]$", "", _folded(name)).rpartition("/")[2]
    return re.sub(r"^(ch\d+)v$", r"\1", name)


class Names:
    def __init__(self, path: Path, layout: Layout) -> None:
        self._path, self._layout = path, layout
        self._named = [pair for header in layout.headers for pair in enumerate(header) if pair[1]]

    def has(self, name: str) -> bool:
        return bool(self._places(name))

    def place(self, name: str) -> int:
        """Where the column `name` is, in any letter case. Other digits count columns from 0."""
        places = self._places(name)
        counted = int(name) if name.isdecimal() and len(name) < 10 else None
        counted = counted if counted is not None and counted < self._layout.width else None
        if len(places) > 1:
            raise InputError(
                f"{self._path} has {len(places)} columns named {name!r}: name one by its number; "
                + self.describe()
            )
        if places and counted not in (None, places[0]) and self.of(places[0])[0] != name:
            raise InputError(
                f"{self._path}: {name!r} heads one column and counts another, so use a name; "
                + self.describe()
            )
        if places:
            return places[0]
        if counted is None:
            raise InputError(f"{self._path} has no column {name!r}: {self.describe()}")
        return counted

    def signals(self) -> list[int]:
        """The columns that hold anything, less a time axis beside them."""
        columns = self._layout.columns
        times = {place for place, name in self._named if {_bare(name), _folded(name)} & _TIME}
        return [place for place in columns if place not in times] or list(columns)

    def of(self, place: int) -> list[str]:
        return list(dict.fromkeys(name for own, name in self._named if own == place))

    def label(self, place: int) -> str:
        return f"column {names[0][:40]!r}" if (names := self.of(place)) else f"column {place}"

    def describe(self) -> str:
        columns = self._layout.columns
        if not self._named:
            doubt = self._layout.separator == "," and len(columns) == 2
            return (
                f"it has no header, and its columns are numbered {columns[0]} to {columns[-1]}"
                + " (if its commas mark decimals, write points instead)" * doubt
            )
        listed = [f"{place} ({(self.of(place) or [''])[0][-40:]!r})" for place in columns[:_LISTED]]
        return "its columns are " + ", ".join(listed) + (", ..." if columns[_LISTED:] else "")

    def _places(self, name: str) -> list[int]:
        for form, wanted in ((str, name), (_folded, _folded(name)), (_bare, _folded(name))):
            if places := {place for place, own in self._named if form(own) == wanted}:
                return sorted(places)
        return []
