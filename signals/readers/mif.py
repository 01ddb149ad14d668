"""Quartus's Memory Initialization Files."""

import re

import numpy as np

from ...common.errors import InputError
from .source import Request, Source, Words, in_memory
from .words import MemoryFile

_RADICES = {"HEX": 16, "DEC": 10, "UNS": 10, "OCT": 8, "BIN": 2}
_COMMENTS = r"--.*|%[^%]*%"
_ENTRY = re.compile(r"\s*(?:(\w+)|\[\s*(\w+)\s*\.\.\s*(\w+)\s*\])\s*:([^;:]*);")
_END = re.compile(r"\s*END\b[\s;]*\Z", re.I)
_DEEPEST = 1 << 26


def recognises(suffix: str, start: str) -> bool:
    declares = r"\b(DEPTH|WIDTH|DATA_RADIX)\s*=" if suffix == ".mif" else r"\bDATA_RADIX\s*="
    return bool(re.search(declares, start, re.I))


def read(request: Request) -> list[Source]:
    file, path = MemoryFile(request, _COMMENTS), request.path
    begin = re.search(r"\bCONTENT\s+BEGIN\b", file.text, re.I)
    pairs = re.findall(r"\b(\w+)\s*=\s*(\w+)", file.text[: begin.start()].upper()) if begin else []
    settings = dict(pairs)
    sizes = [settings.get(key, "") for key in ("DEPTH", "WIDTH")]
    if not begin or not all(re.fullmatch(r"[0-9]{1,12}", size) for size in sizes):
        raise InputError(f"{path} needs DEPTH and WIDTH in decimal, and then CONTENT BEGIN")
    depth, width = map(int, sizes)
    if depth > _DEEPEST or not 0 < width <= 53:
        raise InputError(f"{path} is past the limits of {_DEEPEST:,} words of 1 to 53 bits")
    address_radix, radix = (_radix(file, settings, key) for key in ("ADDRESS_RADIX", "DATA_RADIX"))

    values, offsets = np.full(depth, np.nan), np.zeros(depth, np.int64)
    position = begin.end()
    while entry := _ENTRY.match(file.text, position):
        offset, position = entry.start(4), entry.end()
        words = [file.value(word, offset, radix) for word in entry[4].split()]
        first = int(file.value(entry[1] or entry[2], offset, address_radix))
        end = (
            int(file.value(entry[3], offset, address_radix)) + 1 if entry[3] else first + len(words)
        )
        if not first < end <= depth or not 0 < len(words) <= end - first:
            raise file.refusal(offset, f"the entry does not fit its range, or DEPTH = {depth}")
        # A range repeats its words, and a later entry overrides an earlier one.
        values[first:end] = np.resize(words, end - first) if entry[3] else words
        offsets[first:end] = offset
    if not _END.match(file.text, position):
        position = len(file.text) - len(file.text[position:].lstrip())
        raise file.refusal(position, "expected `ADDRESS : VALUE;` or `END;`")

    given = np.flatnonzero(~np.isnan(values))
    if len(given) and given[-1] >= len(given):
        missing = int(np.isnan(values).argmax())
        raise InputError(f"{path} gives no value for address {missing} (decimal): add one")
    details = {"locate": lambda row: file.line(int(offsets[row])), "words": Words(radix, width)}
    return [in_memory(request, values[: len(given)], **details)]


def _radix(file: MemoryFile, settings: dict[str, str], key: str) -> int:
    if (name := settings.get(key, "HEX")) not in _RADICES:
        raise InputError(f"{file.request.path}: {key} = {name} is none of {', '.join(_RADICES)}")
    return _RADICES[name]
