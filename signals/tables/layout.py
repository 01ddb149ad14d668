"""Where a table's samples start, and what its columns are called."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq, ge
from pathlib import Path

from ...common.errors import InputError
from .rows import Row, batches, is_comment, split, trimmed
from .separator import find_separator
from .shape import CELLS_JUDGED, NAMES_THAT_ARE_HEX, Shape
from .text import open_text

_HEAD_LINES = 1100
_HEAD_CHARACTERS = 1 << 20

Header = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    separator: str
    first_line: int
    columns: tuple[int, ...]
    """The places, from 0, that hold anything."""
    needed: int
    """The cells that every row must have. Notes may follow them."""
    headers: tuple[Header, ...] = ()
    """The names, then any other rows that name columns too."""
    guard: int | None = None
    """The place in which a label shows that a row is no sample: "Total", "Gain"."""
    row_names: bool = False
    """Each row starts with a name that has no column, as R writes it."""
    padded: bool = False
    """Channels may be empty in the first and last rows."""
    setting: Row | None = None
    """A row with a number, just above samples that have no header."""

    @property
    def width(self) -> int:
        return max([self.columns[-1] + 1, self.needed, *map(len, self.headers)])


@dataclass(frozen=True)
class Head:
    """The start of a file, split into rows."""

    path: Path
    lines: list[str]
    separator: str
    rows: list[Row]


def read_head(path: Path, radix: int) -> Head:
    with open_text(path) as file:
        lines = file.readlines(_HEAD_CHARACTERS)[:_HEAD_LINES]
    if any("\0" in line for line in lines):
        raise InputError(f"{path} is not text: save it as CSV")
    separator, rows = find_separator(path, lines, radix), []
    with open_text(path) as file:
        for batch in batches(path, file, separator):
            rows += [
                row for row in zip(batch.lines, batch.rows, strict=True) if row[0] <= len(lines)
            ]
            if batch.lines[-1] >= len(lines):
                break
    return Head(path, lines, separator, [(line, trimmed(cells)) for line, cells in rows])


def find_layout(head: Head, radix: int) -> Layout:
    shape, rows = Shape(head.path, head.rows, radix), head.rows
    typical = shape.first_whole_sample()
    first = typical
    while first and shape.is_spoilt_sample(first - 1):
        first -= 1
    columns, needed = shape.columns(typical)
    if head.separator == " ":  # where a missing cell shifts the others
        needed = columns[-1] + 1
    layout = Layout(head.separator, rows[first][0], columns, needed, guard=shape.guard)

    above = [index for index in range(first)[::-1] if set(rows[index][1]) - {"-", ""}]
    worded = [tuple(rows[index][1]) for index in takewhile(shape.is_names, above[:2])]
    if worded and _has_row_names(head, worded[0], rows[first:]):
        layout = replace(layout, columns=columns[:-1], needed=needed - 1, guard=None)
        return replace(layout, headers=(worded[0],), row_names=True)
    # A row that does not fit the table is a title.
    fits = eq if head.separator == " " else ge
    headers = tuple(header for header in reversed(worded) if fits(len(header), needed))
    if headers := headers or _commented_header(head, layout):
        return replace(layout, headers=headers)
    _refuse_unclear_start(head, worded, rows[first:], radix)
    return replace(
        layout, setting=rows[first - 1] if first and shape.has_number(first - 1) else None
    )


def _commented_header(head: Head, layout: Layout) -> tuple[Header, ...]:
    """As `numpy.savetxt` writes it: in a comment just above the samples."""
    for line in filter(is_comment, head.lines[: layout.first_line - 1][-1:]):
        if len(cells := split(line[:10_000].lstrip("#%/ "), head.separator)) == layout.width:
            return (tuple(cells),)
    return ()


def _has_row_names(head: Head, header: Header, rows: list[Row]) -> bool:
    if len(rows[0][1]) != len(header) + 1:
        return False
    if head.separator == " ":  # where a title of as many words is likelier than unquoted names
        return bool(re.match(r'"[^"]*" +[^" ]', head.lines[rows[0][0] - 1]))
    counted = all(cells[0] == str(n) for n, (_, cells) in enumerate(rows[:5], 1))
    return counted and len(header) > 1 and len(rows) > 1


def _refuse_unclear_start(head: Head, titles: list[Header], rows: list[Row], radix: int) -> None:
    (line, cells), rest = rows[0], [cells for _, cells in rows[1:50]]
    where = f"{head.path}, line {line}"
    whole = all(re.fullmatch(r"[-+]?\d+", cell) for cell in cells[:CELLS_JUDGED])
    if head.separator == "," and whole and titles and len(titles[0]) > 1:
        raise InputError(
            f"{where}: {len(cells)} cells in a table of {len(titles[0])} columns; "
            "give each column a name, and write decimals with a point"
        )
    if not rest:
        return
    count = len(cells)
    numbered = count > 1 and cells == list(map(str, range(count))) and rest[0][0] not in ("0", "1")
    if count > 1 and cells == list(map(str, range(1, count + 1))):
        numbered = not any(row[0].lstrip("-+").isdigit() for row in rest)
    if numbered or (radix == 16 and {cell.lower() for cell in cells} <= NAMES_THAT_ARE_HEX):
        raise InputError(
            f"{where}: the first row may be a header or a sample; replace it with names such as "
            "x,d if it is a header, or put such names above it"
        )
