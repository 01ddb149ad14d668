"""What the readers of memory files share: comments, words and their line numbers."""

import re
from array import array
from collections.abc import Collection

import numpy as np

from ...common.errors import InputError
from ..tables.cells import RADIX_NAMES, number
from ..tables.text import read_text
from .source import Request, Source, Words, in_memory, numbered_channels

_SHORTEST_BINARY_WORD = 6


def common_digits(cells: Collection[str]) -> int | None:
    lengths = {len(re.sub("^0[xX]|_", "", cell)) for cell in cells}
    return lengths.pop() if len(lengths) == 1 else None


def refuse_binary(where: str, cells: Collection[str], other: str) -> None:
    long = (common_digits(cells) or 0) >= _SHORTEST_BINARY_WORD
    if long and set("".join(cells)) - {"_"} == {"0", "1"}:
        raise InputError(
            f"{where}: all digits are 0 or 1; pass --codes with --radix bin or --radix {other}"
        )


class MemoryFile:
    """A file's text, with `comments` blanked so that every line keeps its number."""

    def __init__(self, request: Request, comments: str) -> None:
        numbered_channels(request.path, request.channels, 1)
        self.request = request
        self.text = re.sub(
            comments, lambda c: " " + "\n" * c[0].count("\n"), read_text(request.path)
        )
        self._values, self._offsets = array("d"), array("q")
        self._lengths: set[int] = set()

    def line(self, offset: int) -> str:
        return "line " + str(self.text.count("\n", 0, offset) + 1)

    def refusal(self, offset: int, problem: str) -> InputError:
        return InputError(f"{self.request.path}, {self.line(offset)}: {problem}")

    def value(self, word: str, offset: int, radix: int, way_out: str = "correct it") -> float:
        value = None if "," in word else number(word, radix)
        if value is None:
            problem = f"{word[:40]!r} is not {RADIX_NAMES[radix]} word of at most 53 bits"
            raise self.refusal(offset, f"{problem}; {way_out}")
        return value

    def add(self, word: str, offset: int, radix: int, way_out: str = "correct it") -> None:
        self._values.append(self.value(word, offset, radix, way_out))
        self._offsets.append(offset)
        self._lengths.add(len(word) - word.count("_") - 2 * (word[1:2] in ("x", "X")))

    def __len__(self) -> int:
        return len(self._values)

    def source(self, radix: int, bits: int | None = None) -> list[Source]:
        digits = min(self._lengths) if len(self._lengths) == 1 else None
        source = in_memory(
            self.request,
            np.frombuffer(self._values),
            locate=lambda row: self.line(self._offsets[row]),
            words=Words(radix, bits, digits),
        )
        return [source]
