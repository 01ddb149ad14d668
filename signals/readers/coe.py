"""AMD's (Xilinx's) coefficient files, for memories and for FIR filters."""

import re

from ...common.errors import InputError
from ..tables.cells import RADIX_NAMES
from .source import Request, Source
from .words import MemoryFile

# A semicolon ends a statement, and the rest of its line is a comment unless another follows.
_COMMENTS = r"(?<=;)(?![ \t]*\w*(?i:radix|width|vector|coefdata)[ \t]*=).+"
_VECTOR = r"\b(?:memory_initialization_vector|coefdata)\s*="


def recognises(suffix: str, start: str) -> bool:
    return suffix == ".coe" or bool(re.search(rf"^\s?{_VECTOR}", start, re.I | re.M))


def read(request: Request) -> list[Source]:
    file = MemoryFile(request, rf"(?m:^[ \t]*;.+)|{_COMMENTS}")
    vector = re.search(rf"{_VECTOR}([^;]*)", file.text, re.I)
    if not vector:
        raise InputError(f"{request.path} has no memory_initialization_vector or coefdata")
    radix = _setting(file, "(?:memory_initialization_)?radix") or request.radix
    if radix is None or radix not in RADIX_NAMES:
        raise InputError(
            f"{request.path} declares no radix of 2, 10 or 16: add memory_initialization_radix=16;"
        )
    for match in re.compile(r"[^\s,]+|,\s*,").finditer(file.text, *vector.span(1)):
        file.add(match[0], match.start(), radix)
    stray = re.compile(r"^[ \t]*[^\s;=][^;=\n]*(;|$)", re.M).search(file.text, vector.end() + 1)
    if stray:
        raise file.refusal(
            stray.start(), "a value follows the semicolon that ends the vector; use commas"
        )
    return file.source(radix, _setting(file, "coefficient_width"))


def _setting(file: MemoryFile, name: str) -> int | None:
    match = re.search(rf"\b{name}\s*=\s*(\d{{1,3}})\b", file.text, re.I)
    return int(match[1]) if match else None
