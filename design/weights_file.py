"""weights.csv: what `run` writes and `initial_weights` reads."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..common.tables import read_table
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
    table = read_table(path)
    only_column = len(table.used_columns) == 1 and not table.has("code")
    weights = table.column(table.used_columns[0] if only_column else "weight")
    if len(weights) != design.total_taps:
        raise InputError(f"{path} has {len(weights)} weights for {design.total_taps} taps")
    if table.has("tap"):
        # Rows may have been sorted in a spreadsheet.
        taps = table.column("tap")
        inputs = table.column("input") if table.has("input") else np.zeros_like(taps)
        order = np.lexsort((taps, inputs))
        wanted = np.divmod(np.arange(design.total_taps), design.taps)
        if not np.array_equal((inputs[order], taps[order]), wanted):
            raise InputError(
                f"{path} must list taps 0 to {design.taps - 1} once for each of "
                f"{design.inputs} input(s)"
            )
        weights = weights[order]
    return weights.tolist()
