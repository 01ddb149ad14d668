"""What a table's samples look like, and so what each row above the first one is.

The last rows of the file's head show which cells of a sample are numbers. A row above the samples
is passed over only if it is plainly a title, names or a setting.
"""

from collections import Counter
from pathlib import Path

from ...common.errors import InputError
from .cells import Kind, kind, number
from .rows import Row

CELLS_JUDGED = 64
NAMES_THAT_ARE_HEX = {"a", "b", "c", "d", "e", "adc", "dac"}

_ROWS_JUDGED = 100


class Shape:
    """Methods take a row's index in `rows`."""

    def __init__(self, path: Path, rows: list[Row], radix: int) -> None:
        self._rows = [cells for _, cells in rows]
        self._kinds = [_kinds(cells, radix) for cells in self._rows]
        numeric = [index for index, kinds in enumerate(self._kinds) if Kind.NUMBER in kinds]
        if not numeric:
            raise InputError(
                f"{path} holds no numbers in its first 1,000 lines: expected a column or table "
                "of real ones, in decimal unless you pass --codes --radix hex"
            )
        late = numeric[max(len(numeric) // 2, len(numeric) - _ROWS_JUDGED) :]
        counts = Counter(place for index in late for place in self._numbers(index))
        self._places = sorted(p for p, count in counts.items() if 2 * count >= len(late))
        self._places = self._places or [min(counts)]
        self._usual = Counter(tuple(self._kinds[index]) for index in late).most_common(1)[0][0]
        # Where samples start with a date or one empty cell, a word there marks a row as no sample.
        dates = sum(self._rows[index][0][:1].isdigit() for index in late)
        self._dated = self._places[0] > 0 and 2 * dates >= len(late)
        indented = self._usual[:2] == (Kind.EMPTY, Kind.NUMBER)
        self.guard = 0 if self._dated or indented else self._places[0]

    def first_whole_sample(self) -> int:
        for index, cells in enumerate(self._rows):
            if set(self._at_places(index)) == {Kind.NUMBER} and not _is_pandas_header(cells):
                return index
        return len(self._rows) - 1

    def columns(self, whole_sample: int) -> tuple[tuple[int, ...], int]:
        """The places that hold anything, and how many cells there are up to the last number."""
        cells = self._rows[whole_sample]
        filled = {place for place, own in enumerate(self._usual) if own is not Kind.EMPTY}
        settings_beside = self._kinds[whole_sample][0] is Kind.LABEL and 0 not in filled
        if not settings_beside:
            spoilt = {p for p, own in enumerate(self._kinds[whole_sample]) if own is Kind.SPOILT}
            filled |= {place for place, cell in enumerate(cells) if cell} - spoilt
        last = len(cells) - 1 if len(cells) > CELLS_JUDGED else 0
        return tuple(sorted(filled)), max(last, *self._places, *self._numbers(whole_sample)) + 1

    def has_number(self, index: int) -> bool:
        return Kind.NUMBER in self._at_places(index)

    def is_names(self, index: int) -> bool:
        worded = Kind.LABEL in self._at_places(index) and not self.has_number(index)
        return worded or _is_pandas_header(self._rows[index])

    def is_spoilt_sample(self, index: int) -> bool:
        cells = self._rows[index]
        filled = [own for own in self._at_places(index) if own is not Kind.EMPTY]
        if not filled:
            return self._kinds[index][0] is Kind.NUMBER or (self._dated and cells[0][:1].isdigit())
        if len(cells) > 1 and set(cells) <= {"-", ""}:  # units, or the lack of them
            return False
        if self.is_names(index):
            # A simulator prints x for a value not yet driven; only one such row can be a header.
            undriven = set(cells) <= {"x", "z"} and self._rows[max(index - 1, 0) : index] == [cells]
            return undriven or self._is_hex_word(index)
        if filled[0] is not Kind.LABEL:
            return True
        # "Gain,0.5" is a setting, unless it stands where a header has just promised samples.
        under_names = index > 0 and set(self._at_places(index - 1)) == {Kind.LABEL}
        return under_names and len(cells) == len(self._usual) and not cells[0].endswith((":", "="))

    def _numbers(self, index: int) -> list[int]:
        return [place for place, own in enumerate(self._kinds[index]) if own is Kind.NUMBER]

    def _at_places(self, index: int) -> list[Kind]:
        kinds = self._kinds[index]
        found = [kinds[place] if place < len(kinds) else Kind.EMPTY for place in self._places]
        labelled = self.guard < self._places[0] and self._rows[index][0][:1].isalpha()
        return [Kind.LABEL, *found] if labelled else found

    def _is_hex_word(self, index: int) -> bool:
        """Whether a label such as FFA is as long as the words below it, and so one of them."""
        place = self._places[0]
        words = ["".join(cells[place : place + 1]) for cells in self._rows[index:][:_ROWS_JUDGED]]
        alike = all(len(w) == len(words[0]) > 1 and number(w, 16) is not None for w in words)
        is_name = words[0].lower() in NAMES_THAT_ARE_HEX and all(map(str.isdigit, words[1:]))
        return alike and not is_name


def _kinds(cells: list[str], radix: int) -> list[Kind]:
    kinds = [kind(cell, radix) for cell in cells[:CELLS_JUDGED]]
    others = {k for k, c in zip(kinds, cells, strict=False) if c.lower() not in NAMES_THAT_ARE_HEX}
    return [Kind.LABEL] * len(kinds) if others == {Kind.LABEL} else kinds  # x,d in hexadecimal


def _is_pandas_header(cells: list[str]) -> bool:
    """As pandas heads its index and unnamed columns."""
    return cells[:2] == ["", "0"] and cells[1:] == list(map(str, range(len(cells) - 1)))
