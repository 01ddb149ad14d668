"""CSV exports of Vivado's Integrated Logic Analyzer, in which each probe has its own radix."""

import re
from collections.abc import Sequence

from ...common.errors import InputError
from ..tables.layout import Layout, read_head
from ..tables.table import Table
from .columns import read_columns
from .source import Request, Source, Words
from .words import common_digits

_RADICES = {"HEX": 16, "UNSIGNED": 10, "SIGNED": 10, "OCTAL": 8, "BINARY": 2}
_COUNTERS = ("sample in buffer", "sample in window", "trigger", "gap")
_SPACING = r'[ \t,;|"]'
# The counters, and with them "Radix - ", may have been deleted in a spreadsheet.
_RADIX_ROW = rf"{_SPACING}*((Radix - )?({'|'.join(_RADICES)}|ASCII|REAL)\b{_SPACING}*)+$|.*Radix - "


def recognises(start: str) -> bool:
    return bool(re.search(rf"Sample in Buffer|\n({_RADIX_ROW})", start, re.M))


def read(requests: Sequence[Request]) -> list[list[Source]]:
    path = requests[0].path
    head = read_head(path, 16)
    texts = [",".join(cells) for _, cells in head.rows]
    radix_rows = [index for index, text in enumerate(texts) if re.match(_RADIX_ROW, text)]
    name_rows = [index for index, text in enumerate(texts) if "Sample in Buffer" in text]
    declares, last = bool(radix_rows), [*radix_rows, *name_rows, -1][0]
    if last < declares or last + 1 == len(head.rows):
        raise InputError(f"{path} is an ILA export that lacks its probes' names or its samples")
    names = head.rows[last - declares][1]
    declared = [cell.rpartition(" ")[2].upper() for cell in head.rows[last][1]]
    if declares and len(declared) != len(names):
        raise InputError(f"{path} has {len(declared)} radices for {len(names)} columns")
    probes = tuple(place for place, name in enumerate(names) if name.lower() not in _COUNTERS)
    first_line = head.rows[last + 1][0]
    layout = Layout(head.separator, first_line, probes or (0,), len(names), (tuple(names),))
    table = Table(head, layout, 16)

    def words(place: int) -> Words:
        radix = _RADICES.get(declared[place]) if declares else requests[0].radix
        if radix is None:
            problem = "has no declared radix: pass --codes with --radix hex, dec, oct or bin"
            if declares:
                problem = f"is in {declared[place]}: export it in one of {', '.join(_RADICES)}"
            raise InputError(f"{path}, {table.names.label(place)} {problem}")
        span = re.search(r"\[(\d{1,4}):(\d{1,4})\]$", names[place])
        bits = abs(int(span[1]) - int(span[2])) + 1 if span else None
        return Words(radix, bits, common_digits(table.early_cells(place)))

    return read_columns(table, requests, words)
