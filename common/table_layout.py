"""Works out from a text table's first lines its separator, its header and where its data starts."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

Row = tuple[int, list[str]]  # a line number, from 1, and the cells on that line

_NO_SEPARATOR = "\x1f"
_END = "\x1e"
_QUOTED_EMPTY = '""""""'  # reads as a cell that holds ""
_COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|//|```)")  # but not a spreadsheet's #DIV/0!
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_NEVER_TWO_INTEGERS = re.compile(r"^-0,|,0\d")
# A spoilt first value must be reported, not taken for a heading and dropped.
_SPOILT_VALUE = re.compile(
    r"[-+(]?\d*[.,]\d+\S*( \S{1,2})?|[-+]?0x\w+|#.*[!?]|#?n/?a|null|none|\"\"", re.I
)


@dataclass(frozen=True)
class Layout:
    separator: str
    headers: tuple[tuple[str, ...], ...]  # none, the names, or more: instruments add units
    first_line: int
    width: int


def number(cell: str) -> float | None:
    """The value of `cell`, with a decimal point or comma; None if it is not a number."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        return None


def split_rows(
    lines: Iterable[str], separator: str, first_line: int = 1, *, whole: bool = False
) -> Iterator[Row]:
    """Rows that hold something, less their comments and empty cells at the end.

    `whole` says that `lines` run to the end of the file.
    """
    kept = ("" if _COMMENT.match(line) else line for line in lines)
    # Unlike an empty line, this is how pandas and the csv module write a missing value.
    kept = (_QUOTED_EMPTY if line.strip() == '""' else line for line in kept)
    if separator == " ":
        kept = (" ".join(line.split()) for line in kept)
    # An unclosed quotation mark swallows every later row; it swallows this last line too.
    reader = csv.reader(chain(kept, [_END]), delimiter=separator, skipinitialspace=True)
    lines_read = 0
    for cells in reader:
        line, lines_read = first_line + lines_read, reader.line_num
        if cells and cells[-1].endswith(_END):
            if whole and cells != [_END]:
                raise csv.Error(f"line {line} opens a quotation mark that is never closed")
            return
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield line, cells


def find_layout(head: list[str], *, whole: bool) -> Layout | None:
    """The layout of a table that starts with the lines `head`; None if they hold no number."""
    separator = _find_separator(head)
    rows = list(split_rows(head, separator, whole=whole))
    numeric = [row for row in rows if _number_places(row[1]) and not _is_heading(row[1])]
    if not numeric:
        return None
    # Titles may hold numbers too ("rate,8000"), so the last row shows what data looks like.
    places = _number_places(numeric[-1][1])
    typical = next(line for line, cells in numeric if places <= _number_places(cells))
    headings = [row for row in rows if row[0] < typical and _is_heading(row[1])]
    if headings:
        first_line = next(line for line, _ in rows if line > headings[-1][0])
    else:  # "Run 7 of 9" has numbers, yet not the shape of a row
        first_line = next(
            line
            for line, cells in rows
            if line == typical or len(cells) == len(numeric[-1][1]) or not cells[0].isalpha()
        )
    width = max(max(_number_places(cells)) + 1 for line, cells in numeric if line >= typical)
    candidates = [cells for _, cells in headings[-2:]]
    if len(candidates) == 2 and not width <= len(candidates[0]) >= max(len(candidates[1]), 2):
        del candidates[0]
    candidates = candidates or [_commented_header(head[: first_line - 1], separator, width)]
    count = len(candidates[0])
    if count == 0 or (count != width if separator == " " else count == 1 < width):
        return Layout(separator, (), first_line, width)  # only a title, if anything
    headers = tuple(tuple(name.strip() for name in cells) for cells in candidates)
    return Layout(separator, headers, first_line, count)


def _number_places(cells: list[str]) -> set[int]:
    return {place for place, cell in enumerate(cells) if number(cell) is not None}


def _is_heading(cells: list[str]) -> bool:
    if cells == ["", *map(str, range(len(cells) - 1))]:  # as pandas heads unnamed columns
        return True
    if len(cells) == 1 and re.fullmatch(r"\D*\d+[.,]\d+", cells[0].strip()):
        return False  # "about 0.5" could as well be the first value as a title
    return not _number_places(cells) and not any(_SPOILT_VALUE.fullmatch(c.strip()) for c in cells)


def _commented_header(above: list[str], separator: str, width: int) -> list[str]:
    """The header as `numpy.savetxt` writes it: in a comment just above the data."""
    for _, cells in split_rows([line.lstrip("#%/ ") for line in above[-1:]], separator):
        if len(cells) == width:
            return cells
    return []


def _find_separator(head: list[str]) -> str:
    lines = [line.strip(" \n") for line in head if re.search(r"\d", line)]
    lines = [line for line in lines if not _COMMENT.match(line)]
    sample = lines[len(lines) // 2 :]

    def splits(separator: str, *, into_numbers_only: bool = False) -> bool:
        rows = [
            cells
            for line in sample
            if separator in re.sub(r'"[^"]*"', "", line)
            for _, cells in split_rows([line], separator)
        ]
        good = sum(len(_number_places(c)) >= (len(c) if into_numbers_only else 1) for c in rows)
        return 2 * good > len(sample)

    for separator in "\t;|":
        if splits(separator):
            return separator
    if splits(" ", into_numbers_only=True):
        return " "
    if all(number(line) is not None for line in sample) and any(
        _NEVER_TWO_INTEGERS.search(line) for line in lines if number(line) is not None
    ):
        return _NO_SEPARATOR
    return next((separator for separator in ", " if splits(separator)), _NO_SEPARATOR)
