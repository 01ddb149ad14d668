"""Signals from the columns of a text table, or from the rows of one that lies on its side."""

from collections.abc import Callable, Sequence

from ...common.errors import InputError
from ...common.progress import notice
from ..tables.cells import number
from ..tables.names import Names
from ..tables.table import Table, open_table
from .arrays import refuse_lying_down
from .source import Request, Source, Words, chosen_columns, in_memory
from .words import common_digits, refuse_binary

_PARTS = (("i", "q"), ("re", "im"), ("real", "imag"))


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
                for row in chosen_columns(request, path, len(rows))[0]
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
    chosen = [_places(table, request) for request in requests]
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

    def source(request: Request, place: int, is_complex: bool) -> Source:
        values = columns.values[place]
        return in_memory(request, values, locate=locate, words=words[place], is_complex=is_complex)

    return [
        [source(request, p, not request.channels and len(places) == 2) for p in places]
        for request, places in zip(requests, chosen, strict=True)
    ]


def _places(table: Table, request: Request) -> list[int]:
    names, channels = table.names, request.channels
    if channels is not None:
        wanted = [channels] if names.has(channels) else channels.split(",")
        return [names.place(name.strip()) for name in wanted]
    if pair := _named_parts(names):
        return pair
    places = names.signals()
    is_pair = request.wants_complex and len(places) == 2 and not any(map(names.of, places))
    if len(places) > 1 and not (is_pair and not _may_be_decimal_commas(table, places)):
        form = "two as {}:I,Q" if request.wants_complex else "one as {}:COLUMN"
        raise InputError(
            f"{table.path} has {len(table.layout.columns)} columns: name "
            f"{form.format(table.path.name)}; {names.describe()}"
        )
    return places


def _named_parts(names: Names) -> list[int]:
    pair = next((pair for pair in _PARTS if all(map(names.has, pair))), ())
    return [names.place(name) for name in pair]


def _may_be_decimal_commas(table: Table, places: list[int]) -> bool:
    fractions = table.early_cells(places[1])
    return table.layout.separator == "," and all(cell.isdigit() for cell in fractions)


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
