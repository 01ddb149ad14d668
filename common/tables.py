"""Numeric columns from a text table, as scripts write it and as spreadsheets save it again."""

import csv
import itertools
import math
import re
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .table_layout import Layout, Row, find_layout, number, split_rows

_HEAD_LINES = 1000
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class _Column:
    """Collects one column's values, and the first reason not to trust them."""

    def __init__(self) -> None:
        self.values = array("d")
        self.fault: tuple[int, str] | None = None  # the first cell that is not a finite number
        self.gap: int | None = None  # the first line on which the cell is empty
        self.resumes = False
        # For each of "." and ",": a cell in which it may group thousands, unless another cell
        # shows that it is the decimal mark.
        self.grouped: dict[str, tuple[int, str]] = {}
        self.decimal_marks: set[str] = set()

    def add(self, line: int, cell: str) -> None:
        cell = cell.strip()
        if not cell:
            self.gap = self.gap or line
            return
        try:
            value: float | None = float(cell)
        except ValueError:
            value = number(cell)
        if value is None or not math.isfinite(value):
            self.fault = self.fault or (line, cell)
            return
        self.values.append(value)
        if self.gap:
            self.resumes = True
        mark = "," if "," in cell else "."
        if mark not in self.decimal_marks and mark in cell:
            if _GROUPED.fullmatch(cell):
                self.grouped.setdefault(mark, (line, cell))
            else:
                self.decimal_marks.add(mark)


class Table:
    """`names` is the header, empty if there is none; `lines` has each row's line number."""

    def __init__(self, path: Path, layout: Layout, rows: Iterable[Row]) -> None:
        self.path = path
        self.names = layout.headers[0] if layout.headers else ()
        self._headers = layout.headers
        width = layout.width
        self.lines = array("q")
        self._columns = [_Column() for _ in range(width)]
        for line, cells in rows:
            if len(cells) > width and any(number(cell) is not None for cell in cells[width:]):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} cells in a table of {width} columns; "
                    "give each column a name, and write decimals with a point"
                )
            self.lines.append(line)
            cells += [""] * (width - len(cells))
            for column, cell in zip(self._columns, cells, strict=False):
                column.add(line, cell)

    @property
    def used_columns(self) -> list[int]:
        """The places, from 0, of the columns that have a name or any content."""
        return [
            place
            for place, column in enumerate(self._columns)
            if column.values or column.fault or (self.names and self.names[place])
        ]

    def has(self, name: str) -> bool:
        return bool(self._places(name))

    def place(self, name: str) -> int:
        """Where the column `name` is, in any letter case. Digits count columns from 0."""
        places = self._places(name)
        if len(places) > 1:
            raise InputError(f"{self.path} has {len(places)} columns named {name!r}: rename one")
        if places:
            return places[0]
        if name.isdecimal() and int(name) < len(self._columns):
            return int(name)
        raise InputError(f"{self.path} has no column {name!r}: {self.describe_columns()}")

    def describe_columns(self) -> str:
        if self.names:
            listed = [f"{place} ({name[:30]!r})" for place, name in enumerate(self.names[:12])]
            return "its columns are " + ", ".join(listed) + (", ..." if self.names[12:] else "")
        return f"it has no header, and its columns are numbered 0 to {len(self._columns) - 1}"

    def column(self, key: str | int, *, may_end_early: bool = False) -> NDArray[np.float64]:
        """The finite values of a column, given by name or place: one for each row."""
        place = self.place(key) if isinstance(key, str) else key
        column = self._columns[place]
        label = f"column {self.names[place]!r}" if self.names[1:] else f"column {place}"

        def refuse(line: int, problem: str) -> InputError:
            return InputError(f"{self.path}, line {line}, {label}: {problem}")

        if column.fault:
            line, cell = column.fault
            raise refuse(
                line, f"{cell[:40]!r} is not a finite number; correct it or remove the row"
            )
        if column.gap and (column.resumes or not may_end_early or not column.values):
            raise refuse(column.gap, "the cell is empty; fill it in or remove the row")
        marks = set().union(*(other.decimal_marks for other in self._columns))
        for mark, (line, cell) in column.grouped.items():
            if mark not in column.decimal_marks and (marks or {"."}) != {mark}:
                raise refuse(
                    line,
                    f"the {mark!r} in {cell!r} may mark decimals or thousands; "
                    "save the numbers with a decimal point and no thousands separator",
                )
        self._refuse_summary_row()
        return np.array(column.values, dtype=np.float64)

    def _places(self, name: str) -> list[int]:
        named = [pair for header in self._headers for pair in enumerate(header)]
        exact = {place for place, own in named if own == name}
        wanted = name.strip().casefold()
        return sorted(exact or {place for place, own in named if own.casefold() == wanted})

    def _refuse_summary_row(self) -> None:
        """A last row of "Total" and sums would otherwise pass for one more row of data."""
        for column in self._columns:
            if column.fault and column.values and len(column.values) == len(self.lines) - 1:
                line, cell = column.fault
                if line == self.lines[-1] and number(cell) is None:
                    raise InputError(
                        f"{self.path}, line {line}: {cell[:40]!r} is not a number; "
                        "remove the row if it is a summary"
                    )


def read_table(path: Path | str) -> Table:
    """Read a UTF-8 table, passing over titles, comments and empty rows.

    Cells are separated by commas, semicolons, tabs, bars or spaces.
    """
    path = Path(path)
    try:
        # Only titles and names can hold the bytes that get replaced: no value depends on them.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = list(itertools.islice(file, _HEAD_LINES))
            if any("\0" in line for line in head):
                raise InputError(f"{path} is not UTF-8 text: save it as CSV (UTF-8)")
            layout = find_layout(head, whole=len(head) < _HEAD_LINES)
            if layout is None:
                raise InputError(f"{path} holds no numbers: expected a column or table of them")
            data = itertools.chain(head[layout.first_line - 1 :], file)
            rows = split_rows(data, layout.separator, layout.first_line, whole=True)
            return Table(path, layout, rows)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table of numbers: {error}") from None
