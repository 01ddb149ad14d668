"""What one cell holds: a number, a spoilt number, or a label."""

import re
import unicodedata
from enum import Enum, auto

RADIX_NAMES = {2: "a binary", 8: "an octal", 10: "a decimal", 16: "a hexadecimal"}

_DECIMAL = re.compile(r"[-+]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")
_WORDS = {
    2: re.compile(r"(0[bB])?[01](_?[01])*"),
    8: re.compile(r"[0-7](_?[0-7])*"),
    16: re.compile(r"(0[xX])?[0-9a-fA-F](_?[0-9a-fA-F])*"),
}
_EXACT_BITS = 53
# Spreadsheets' errors, in any language, are in capitals or end in a mark: #NV, #DIV/0!, #Num!
_ERROR = re.compile(r"#\S*[!?]|#n/a|#error", re.I)
_NO_VALUE = re.compile(
    r'[-+]?(nan|inf(inity)?|∞)(\(\w*\))?|<?n[/.]?a[.>]?|null|none|[-–—?*]|""', re.I
)
_STARTS_AS_A_NUMBER = re.compile(r"[\W_]{0,3}\d|[OoIl][.,]\d")
_PROSE = re.compile(
    r"[^\W\d_]{3}|\d[-/]\d+[-/]\d|\d\.\d\d\.\d{4}|\d:\d\d"
)  # a word, a date, a time
_WORD_AND_FRACTION = re.compile(r"[^\W\d]+\.? [-+]?\d*[.,]\d+")  # "about 0.5"


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    SPOILT = auto()
    LABEL = auto()


def number(cell: str, radix: int = 10) -> float | None:
    """The value of `cell`, or None. Only decimal has signs and fractions, by point or comma."""
    cell = cell.strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if radix == 10:
        return float(cell.replace(",", ".")) if _DECIMAL.fullmatch(cell) else None
    if _WORDS[radix].fullmatch(cell) and not (word := int(cell, radix)) >> _EXACT_BITS:
        return float(word)
    return None


def is_error(cell: str) -> bool:
    return (
        cell.startswith("#")
        and (cell.isupper() or bool(_ERROR.fullmatch(cell)))
        and " " not in cell
    )


def kind(cell: str, radix: int = 10) -> Kind:
    """Decimals count as numbers in any radix, since a time may stand beside the words."""
    cell = cell.strip()
    if not cell:
        return Kind.EMPTY
    if number(cell) is not None or (radix != 10 and _WORDS[radix].fullmatch(cell)):
        return Kind.NUMBER
    spoilt = (
        is_error(cell)
        or _NO_VALUE.fullmatch(cell)
        or cell.lstrip("-").startswith("1.#")  # Microsoft's 1.#INF and 1.#IND
        or _WORD_AND_FRACTION.fullmatch(cell)
        or (cell[:2] in ("0x", "0X") and cell.isalnum())
        or (_STARTS_AS_A_NUMBER.match(cell) and not _PROSE.search(cell))
        or (radix != 10 and re.fullmatch(r"[xX]{2,}|[zZ]{2,}|U{2,}", cell))  # as simulators write
    )
    return Kind.SPOILT if spoilt else Kind.LABEL
