"""weights.csv: what `run` writes and `initial_weights` reads."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..signals.tables.table import Reals, open_table
from .design import Design


def write_weights(path: Path, design: Design, codes: Iterable[int]) -> None:
    lsb = design.formats.weight.lsb
    rows = [
        f"{address // design.taps},{address % design.taps},{int(code) * lsb!r},{code}\n"
        for address, code in enumerate(codes)
    ]
    path.write_text("input,tap,weight,code\n" + "".join(rows), encoding="utf-8")


def read_weights(path: Path, design: Design) -> list[float]:
    """The real values, input by input. Codes are not read: they belong to one weight format."""
    columns = _read_columns(path)
    weights = columns["weight"]
    if len(weights) != design.total_taps:
        raise InputError(f"{path} has {len(weights)} weights for {design.total_taps} taps")
    if "tap" in columns:
        # Rows may have been sorted in a spreadsheet.
        taps = columns["tap"]
        inputs = columns.get("input", np.zeros_like(taps))
        order = np.lexsort((taps, inputs))
        wanted = np.divmod(np.arange(design.total_taps), design.taps)
        if not np.array_equal((inputs[order], taps[order]), wanted):
            raise InputError(
                f"{path} must list taps 0 to {design.taps - 1} once for each of "
                f"{design.inputs} input(s)"
            )
        weights = weights[order]
    return weights.tolist()


def _read_columns(path: Path) -> dict[str, Reals]:
    table = open_table(path)
    if (rows := table.read_rows(one_column_wanted=True)) and len(rows) == 1:
        return {"weight": rows[0]}
    names, columns = table.names, table.layout.columns
    places = {name: names.place(name) for name in ("input", "tap") if names.has(name)}
    only_column = len(columns) == 1 and not places and not names.has("code")
    places["weight"] = columns[0] if only_column else names.place("weight")
    values = table.read(dict.fromkeys(places.values(), 10)).values
    return {name: values[place] for name, place in places.items()}
