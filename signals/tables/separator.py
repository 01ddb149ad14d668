"""Which character separates a table's cells."""

import re
from pathlib import Path

from ...common.errors import InputError
from .cells import Kind, kind
from .rows import NO_SEPARATOR, is_comment, split

_SEPARATORS = "\t;| ,"  # the first of equals is taken
_LINES_TRIED = 50
_LINE_START = 2000
_ONE_COMMA_AT_MOST = re.compile(r"([-+−]?\d+)(?:,(\d+))?([eE][-+]?\d+)?")


def find_separator(path: Path, head: list[str], radix: int) -> str:
    """The one that leaves most digits in numbers, on the last lines of `head`."""
    lines = [line[:_LINE_START].strip(" \n") for line in head if not is_comment(line)]
    lines = [line for line in lines if line.strip(_SEPARATORS)]
    numeric = list(filter(re.compile(r"[\da-fA-F]" if radix == 16 else r"\d").search, lines))
    tried = numeric[max(len(numeric) // 2, len(numeric) - _LINES_TRIED) :]

    def digits(separator: str) -> int:
        cells = (cell for line in numeric[-_LINES_TRIED:] for cell in split(line, separator))
        numbers = (cell for cell in cells if kind(cell, radix) is Kind.NUMBER)
        return sum(map(str.isalnum, "".join(numbers)))

    def is_usual(separator: str) -> bool:
        return 2 * sum(separator in re.sub('"[^"]*"', "", line) for line in tried) >= len(tried)

    if radix == 10 and 2 * sum(map(bool, map(_ONE_COMMA_AT_MOST.fullmatch, tried))) > len(tried):
        return "," if _commas_separate(path, lines) else NO_SEPARATOR
    if usual := list(filter(is_usual, _SEPARATORS)):
        best = max(usual, key=digits)
        return best if digits(best) else NO_SEPARATOR
    d_ends_early = _has_two(Kind.LABEL, lines[:1]) and any("," in line for line in lines[1:])
    return "," if d_ends_early else NO_SEPARATOR


def _has_two(wanted: Kind, lines: list[str]) -> bool:
    return any([kind(cell) for cell in split(line, ",")] == [wanted] * 2 for line in lines)


def _commas_separate(path: Path, lines: list[str]) -> bool:
    """`12,5` is two integers, or one fraction."""
    matches = list(map(_ONE_COMMA_AT_MOST.fullmatch, lines))
    first = next(place for place, match in enumerate(matches) if match)
    above = lines[:first][-1:]
    pairs = [match for match in matches if match and match[2]]
    if not pairs:
        return _has_two(Kind.LABEL, above) and any("," in line for line in lines[first:])
    others = [line for line, match in zip(lines, matches, strict=True) if not match]
    if _has_two(Kind.NUMBER, others) or any(re.match(r"[-+]?0\d", pair[1]) for pair in pairs):
        return True
    if any(pair[1] in ("-0", "−0") or pair[3] for pair in pairs):
        return False
    if _has_two(Kind.LABEL, above):
        return True
    padded = next((pair[0] for pair in pairs if re.match(r"0\d", pair[2])), None)
    if padded and any(len(pair[1].lstrip("-+−")) > 1 for pair in pairs):
        raise InputError(
            f"{path}: the comma in {padded!r} is ambiguous, as it may mark decimals or separate "
            "two integers; write decimals with a point, or put a line such as x,d above the columns"
        )
    one_column_shown = bool(above) or len(pairs) < len(lines)
    return not (padded or (one_column_shown and all(pair[1] == "0" for pair in pairs)))
