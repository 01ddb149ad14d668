"""Lines into rows of cells, in batches, less comments and empty rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path

from ...common.errors import InputError
from .cells import is_error

NO_SEPARATOR = "\x1f"

Row = tuple[int, list[str]]  # a line's number, from 1, and its cells

_BATCH = 512
_END = "\x1e"
_COMMENT = re.compile(r"\s*(#[^\s,;|]*|%|//|```)")
_NOT_PLAIN = ("#", "%", "//", "`", '""')


@dataclass(frozen=True)
class Batch:
    lines: Sequence[int]
    rows: list[list[str]]


def is_comment(line: str) -> bool:
    start = _COMMENT.match(line)
    return start is not None and not is_error(start[1])


def batches(
    path: Path, text: Iterable[str], separator: str, first_line: int = 1
) -> Iterator[Batch]:
    """`text` gives the lines of `path` from `first_line` to its end."""
    # An unclosed quotation mark swallows every later row, and this last line with them.
    lines = chain(chain.from_iterable(_cleaned(iter(text), separator)), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    while True:
        start = first_line + reader.line_num
        try:
            rows = list(islice(reader, _BATCH))
        except csv.Error:
            raise InputError(
                f"{path} has an endless cell at or after line {start}: "
                "close its quotation mark, or separate its values"
            ) from None
        if not rows:
            return
        numbers: Sequence[int] = range(start, first_line + reader.line_num)
        if len(numbers) > len(rows):
            numbers = list(_first_lines(rows, start))
        if rows[-1] and rows[-1][-1].endswith(_END):
            if rows.pop() != [_END]:
                raise InputError(
                    f"{path}, line {numbers[-1]}: a quotation mark is never closed; remove it"
                )
            numbers = numbers[:-1]
        content = list(map(str.strip, map("".join, rows)))
        if not all(content):
            numbers, rows = list(compress(numbers, content)), list(compress(rows, content))
        if rows:
            yield Batch(numbers, rows)


def split(line: str, separator: str) -> list[str]:
    """The cells of one short line."""
    line = line.replace("\t", " ") if separator == " " else line
    return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))


def trimmed(cells: list[str]) -> list[str]:
    """Less the spaces around each cell, and the empty cells at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cleaned(text: Iterator[str], separator: str) -> Iterator[list[str]]:
    while lines := list(islice(text, _BATCH)):
        if any(map("".join(lines).__contains__, _NOT_PLAIN)):
            lines = list(map(_clean, lines))
        if separator == " ":
            lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
        yield lines


def _clean(line: str) -> str:
    if line.strip() == '""':  # unlike an empty line, this is how pandas writes a missing value
        return '""""""\n'
    return "\n" if is_comment(line) else line


def _first_lines(rows: list[list[str]], line: int) -> Iterator[int]:
    for cells in rows:
        yield line
        line += 1 + sum(cell.count("\n") for cell in cells)
