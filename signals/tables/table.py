"""Reads the chosen columns of a table. From the first sample on, a row is a sample or an error."""

from array import array
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...common.errors import InputError
from .cells import Kind, kind
from .column import Column, decimal_marks
from .layout import Head, Layout, find_layout, read_head
from .names import Names
from .rows import Batch, batches, trimmed
from .scopes import name_channels
from .text import open_text

Reals = NDArray[np.float64]

MOST_CHANNELS = 17  # sixteen inputs and d


@dataclass(frozen=True)
class Columns:
    """Finite values by place, and the line of each row."""

    values: dict[int, Reals]
    lines: NDArray[np.uint32]


class Table:
    def __init__(self, head: Head, layout: Layout, radix: int = 10) -> None:
        self.path, self.layout, self.radix = head.path, layout, radix
        self.names = Names(head.path, layout)
        self._early = [
            cells[layout.row_names :] for line, cells in head.rows if line >= layout.first_line
        ]

    def early_cells(self, place: int) -> list[str]:
        """A column's cells in the file's head."""
        return [cells[place] for cells in self._early if cells[place:][:1] not in ([], [""])]

    def read(self, radices: Mapping[int, int], may_end_early: Collection[int] = ()) -> Columns:
        """One pass for the places that `radices` has as keys."""
        columns = {
            place: Column(str(self.path), self.names.label(place), radix)
            for place, radix in radices.items()
        }
        lines, short = array("I"), None
        for batch in self._batches():
            short = self._square(batch, short)
            for place, column in columns.items():
                column.add(batch.lines, list(map(itemgetter(place), batch.rows)))
            self._refuse_labels(batch, columns)
            lines.extend(batch.lines)
        marks = self._decimal_marks()
        values = {place: column.values(marks) for place, column in columns.items()}
        rows = _filled_rows(values.values()) if self.layout.padded else slice(None)
        numbers = np.frombuffer(lines, np.uint32)[rows]
        for place, column in columns.items():
            values[place] = own = values[place][rows]
            if (empty := np.isnan(own)).any():
                gap = int(empty.argmax())
                if not (place in may_end_early and gap and empty[gap:].all()):
                    problem = "the cell is empty; fill it in or remove the row"
                    raise column.refusal(numbers[gap], problem)
                values[place], short = own[:gap], None
        if short:
            raise self._missing_cell(short)
        return Columns(values, numbers)

    def read_rows(self, *, one_column_wanted: bool) -> list[Reals] | None:
        """Each row as a signal, if the table lies on its side: few rows, and no header."""
        if self.layout.headers:
            return None
        most = MOST_CHANNELS if self.layout.width > MOST_CHANNELS else int(one_column_wanted)
        if len(self._early) > most:
            return None
        found = (
            row for batch in self._batches() for row in zip(batch.lines, batch.rows, strict=True)
        )
        rows, signals = list(islice(found, most + 1)), []
        if len(rows) > most:
            return None
        for line, cells in rows:
            cells, column = trimmed(cells), Column(str(self.path), "along the row", self.radix)
            column.add([line] * len(cells), cells)
            signals.append(column.values(set()))
            if np.isnan(signals[-1]).any():
                raise column.refusal(line, "a cell is empty; fill it in or remove it")
        return signals

    def _batches(self) -> Iterator[Batch]:
        layout = self.layout
        with open_text(self.path) as file:
            text = islice(file, layout.first_line - 1, None)
            for batch in batches(self.path, text, layout.separator, layout.first_line):
                rows = [cells[1:] for cells in batch.rows] if layout.row_names else batch.rows
                yield Batch(batch.lines, rows)

    def _square(self, batch: Batch, short: int | None) -> int | None:
        """Fill each row to the table's width. Gives the line from which all rows lack a cell."""
        needed, width = self.layout.needed, self.layout.width
        spaced = self.layout.separator == " "
        lengths = set(map(len, batch.rows))
        longest = max(lengths)
        beyond = (any(map(itemgetter(place), batch.rows)) for place in range(width, longest))
        if not short and len(lengths) == 1 and longest >= width and not any(beyond):
            return None
        for line, cells in zip(batch.lines, batch.rows, strict=True):
            extra = [cell for cell in cells[width:] if cell.strip()]
            if extra and (
                spaced or any(kind(cell, self.radix) is not Kind.LABEL for cell in extra)
            ):
                raise InputError(
                    f"{self.path}, line {line}: {len(trimmed(cells))} cells in a table of {width} "
                    "columns; give each column a name, and write decimals with a point"
                )
            # Where rows end in a separator, one that lacks a cell seems to end in an empty one.
            if len(cells) < needed or (len(cells) < longest and not cells[needed - 1].strip()):
                short = short or line
            elif short:
                raise self._missing_cell(short)
            cells += [""] * (width - len(cells))
        return short

    def _missing_cell(self, line: int) -> InputError:
        return InputError(
            f"{self.path}, line {line}: the row has fewer than {self.layout.needed} cells; "
            "fill it in or remove it"
        )

    def _refuse_labels(self, batch: Batch, already_read: Collection[int]) -> None:
        guard = self.layout.guard
        if guard is None or guard in already_read:
            return
        cells = [row[guard] for row in batch.rows]
        if max(cell.lstrip()[:1] for cell in cells) <= "9":
            return
        for line, cell in zip(batch.lines, cells, strict=True):
            if cell.lstrip()[:1].isalpha() and kind(cell, self.radix) is Kind.LABEL:
                raise InputError(
                    f"{self.path}, line {line}: {cell.strip()[:40]!r} is not a number; correct "
                    "it, or remove the row if it is a summary or a setting"
                )

    def _decimal_marks(self) -> set[str]:
        columns = self.layout.columns[:64]
        return decimal_marks([cell for place in columns for cell in self.early_cells(place)[:200]])


def open_table(path: Path, radix: int = 10) -> Table:
    head = read_head(path, radix)
    return Table(head, name_channels(head, find_layout(head, radix)), radix)


def _filled_rows(columns: Collection[Reals]) -> slice:
    filled = np.flatnonzero(~np.logical_or.reduce([np.isnan(values) for values in columns]))
    return slice(filled[0], filled[-1] + 1) if len(filled) else slice(None)
