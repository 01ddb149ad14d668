"""Signals from the columns of a text table, or from the rows of one that lies on its side."""

from collections.abc import Callable, Sequence

from ...common.errors import InputError
from ...common.progress import notice
from ..tables.cells import number
from ..tables.table import Table, open_table
from .arrays import refuse_lying_down
from .source import Request, Source, Words, in_memory, numbered_channels
from .words import common_digits, refuse_binary


def read(requests: Sequence[Request]) -> list[list[Source]]:
    path, radix = requests[0].path, requests[0].radix
    table = open_table(path, radix or 10)
    if table.layout.setting:
        line, cells = table.layout.setting
        shown = " ".join(cells)[:40]
        notice(f"note: {path}, line {line}: {shown!r} is taken for a setting, not for a sample")

    def words(place: int) -> Words | None:
        cells = table.early_cells(place)
        if radix is None:
            _refuse_other_radix(table, place, cells)
        return Words(radix, digits=common_digits(cells)) if radix and radix != 10 else None

    if rows := table.read_rows(one_column_wanted=not any(r.channels for r in requests)):
        return [
            [
                in_memory(request, rows[row], words=words(0))
                for row in numbered_channels(path, request.channels, len(rows))
            ]
            for request in requests
        ]
    found = read_columns(table, requests, words)
    if not table.layout.headers:
        longest = max(source.samples for sources in found for source in sources)
        refuse_lying_down(str(path), longest, table.layout.width)
    return found


def read_columns(
    table: Table, requests: Sequence[Request], words_at: Callable[[int], Words | None]
) -> list[list[Source]]:
    chosen = [_places(table, request.channels) for request in requests]
    words = {place: words_at(place) for places in chosen for place in places}
    whole = {
        place
        for request, places in zip(requests, chosen, strict=True)
        for place in places
        if not request.may_end_early
    }
    radices = {place: own.radix if own else 10 for place, own in words.items()}
    columns = table.read(radices, may_end_early=words.keys() - whole)

    def locate(row: int) -> str:
        return f"line {columns.lines[row]}"

    return [
        [in_memory(request, columns.values[p], locate=locate, words=words[p]) for p in places]
        for request, places in zip(requests, chosen, strict=True)
    ]


def _places(table: Table, channels: str | None) -> list[int]:
    names = table.names
    if channels is not None:
        wanted = [channels] if names.has(channels) else channels.split(",")
        return [names.place(name.strip()) for name in wanted]
    if len(places := names.signals()) > 1:
        raise InputError(
            f"{table.path} has {len(table.layout.columns)} columns: name one as "
            f"{table.path.name}:COLUMN; {names.describe()}"
        )
    return places


def _refuse_other_radix(table: Table, place: int, cells: list[str]) -> None:
    """Words such as 1E2 and 00010010 would pass for decimals."""
    where = f"{table.path}, {table.names.label(place)}"
    if (common_digits(cells) or 0) > 1 and all(number(cell, 16) is not None for cell in cells):
        refuse_binary(where, cells, "dec")
        if lettered := next((cell for cell in cells if not cell.isdigit()), None):
            raise InputError(
                f"{where}: words such as {lettered!r} look hexadecimal; "
                "pass --codes --radix hex if they are, or else correct them"
            )
