"""One column's cells into numbers, a batch at a time."""

import math
import re
from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...common.errors import InputError
from .cells import RADIX_NAMES, number

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that some number shows to be decimal ones: not the point in 1.234."""
    plain = [cell for cell in cells if number(cell) is not None and not _is_grouped(cell)]
    return {mark for mark in ".," if any(mark in cell for cell in plain)}


def _is_grouped(cell: str) -> bool:
    return bool(_GROUPED.fullmatch(cell.strip()))


class Column:
    """An empty cell is kept as NaN. Any other that is no finite number is refused."""

    def __init__(self, where: str, label: str, radix: int) -> None:
        self._where, self._label, self._radix = where, label, radix
        self._values = array("d")
        self._grouped: dict[str, tuple[int, str]] = {}
        self._marks: set[str] = set()

    def refusal(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._where}, line {line}, {self._label}: {problem}")

    def add(self, lines: Sequence[int], cells: list[str]) -> None:
        text = "\n".join(cells)
        values = self._plain_decimals(cells, text) if self._radix == 10 else None
        self._values.extend(values or map(self._value, lines, cells))
        for mark in ".,":
            if mark not in self._marks and mark in text:
                self._weigh(mark, lines, cells)

    def values(self, marks_of_table: set[str]) -> NDArray[np.float64]:
        for mark, (line, cell) in self._grouped.items():
            if mark not in self._marks and (marks_of_table | self._marks or {"."}) != {mark}:
                raise self.refusal(
                    line,
                    f"the {mark!r} in {cell!r} may mark decimals or thousands; "
                    "save the numbers with a decimal point and no thousands separator",
                )
        return np.frombuffer(self._values)

    @staticmethod
    def _plain_decimals(cells: list[str], text: str) -> "array[float] | None":
        """The whole batch at once, unless a cell needs a closer look."""
        try:
            pointed = [cell.replace(",", ".") for cell in cells] if "," in text else cells
            values = list(map(float, pointed))
        except ValueError:
            return None
        return array("d", values) if math.isfinite(sum(values)) and "_" not in text else None

    def _value(self, line: int, cell: str) -> float:
        value, cell = number(cell, self._radix), cell.strip()
        if not cell:
            return math.nan
        if value is not None and math.isfinite(value):
            return value
        wanted = f"{RADIX_NAMES[self._radix]} word of at most 53 bits"
        way_out = "correct it or remove the row"
        if self._radix == 10:
            wanted = "a finite number"
            if number(cell, 16) is not None:
                way_out += ", or pass --codes --radix hex if the column is hexadecimal"
        raise self.refusal(line, f"{cell[:40]!r} is not {wanted}; {way_out}")

    def _weigh(self, mark: str, lines: Sequence[int], cells: list[str]) -> None:
        for line, cell in zip(lines, cells, strict=True):
            if mark in cell:
                if not _is_grouped(cell):
                    self._marks.add(mark)
                    return
                self._grouped.setdefault(mark, (line, cell.strip()))
