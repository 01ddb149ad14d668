"""weights.csv: what `run` writes and `initial_weights` and `secondary_path` read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..signals.tables.table import Reals, open_table
from .design import Design

_LATEST = 1 << 17
_NEGLIGIBLE = 0.01
_PARTS = {1: ("",), 2: ("_i", "_q")}


def write_weights(path: Path, design: Design, codes: Iterable[int]) -> None:
    """Further columns come only where the design has them: Q, each tap's delay, and feedback."""
    lsb, parts = design.formats.weight.lsb, _PARTS[design.parts]
    start = (design.bulk_delay - design.reference_delay) * design.samples_per_symbol
    header = ["input", "tap", *(name + part for name in ("weight", "code") for part in parts)]
    rows: list[list[Any]] = [
        header + ["delay"] * bool(start) + ["feedback"] * bool(design.feedback_taps)
    ]
    by_tap = np.reshape(list(codes), (-1, len(parts))).tolist()
    for (feedback, line, tap), own in zip(_places(design), by_tap, strict=True):
        row = [line, tap, *(code * lsb for code in own), *own]
        row += [tap if feedback else start + tap] * bool(start)
        rows.append(row + [feedback] * bool(design.feedback_taps))
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def read_weights(path: Path, design: Design) -> list[float]:
    """The real values, by address. Codes are not read: they belong to one weight format."""
    columns, places = _read_columns(path, "feedback"), _places(design)
    weights = np.column_stack([columns[name] for name in columns if name.startswith("weight")])
    if weights.shape[1] != design.parts and ("tap" in columns or weights.shape[1] > 1):
        found = "real" if design.complex else "complex"
        raise InputError(f"{path} has {found} weights, and this design's are not")
    if weights.size != design.weight_count:
        feedback = f" and {design.feedback_taps} of feedback" * bool(design.feedback_taps)
        each = ", each with I and Q" * (weights.shape[1] < design.parts)
        raise InputError(
            f"{path} has {len(weights)} weights for {design.total_taps} taps{feedback}{each}"
        )
    if "tap" in columns:
        # Rows may have been sorted in a spreadsheet.
        keys = [columns.get(name, np.zeros(len(weights))) for name in ("feedback", "input", "tap")]
        order = np.lexsort(keys[::-1])
        if not np.array_equal(np.column_stack(keys)[order], places):
            raise InputError(
                f"{path} must list taps 0 to {design.taps - 1} once for each of "
                f"{design.inputs} input(s)"
                + f", and feedback taps 1 to {design.feedback_taps}"
                * bool(design.feedback_taps)
            )
        weights = weights[order]
    return weights.ravel().tolist()


def _places(design: Design) -> list[tuple[int, int, int]]:
    """Whether each tap is feedback, its input and its number. Feedback tap n is n symbols back."""
    forward = [(0, *divmod(tap, design.taps)) for tap in range(design.total_taps)]
    return forward + [(1, 0, tap + 1) for tap in range(design.feedback_taps)]


def is_weights_file(path: Path) -> bool:
    try:
        table = open_table(path)
    except InputError:
        return False
    return table.names.has("weight") and table.names.has("tap")


def read_response(path: Path) -> Reals:
    """The path that an identification run found, from a delay of 0 on."""
    columns = _read_columns(path, "delay")
    weights, delays = columns["weight"], columns.get("delay", columns["tap"])
    if "input" in columns and columns["input"].any():
        raise InputError(f"{path} has the weights of several inputs: identify one path alone")
    first = delays.min()
    if first != int(first) or not np.array_equal(np.sort(delays), first + np.arange(len(delays))):
        raise InputError(f"{path} must list each tap once, with none left out")
    if first > _LATEST:
        raise InputError(f"{path} starts at a delay of {first:g} samples, which no run gives")
    if np.sum(weights[delays < 0] ** 2) > _NEGLIGIBLE * np.sum(weights**2):
        raise InputError(
            f"in {path} the microphone hears the loudspeaker before it plays: identify the path "
            "again, from x and d that start together"
        )
    return np.pad(weights[np.argsort(delays)], (max(int(first), 0), 0))[max(-int(first), 0) :]


def _read_columns(path: Path, *others: str) -> dict[str, Reals]:
    table = open_table(path)
    if (rows := table.read_rows(one_column_wanted=True)) and len(rows) == 1:
        return {"weight": rows[0]}
    names, columns = table.names, table.layout.columns
    places = {name: names.place(name) for name in ("input", "tap", *others) if names.has(name)}
    only_column = len(columns) == 1 and not places and not names.has("code")
    for part in _PARTS[1 + names.has("weight_i")]:
        places[f"weight{part}"] = columns[0] if only_column else names.place(f"weight{part}")
    values = table.read(dict.fromkeys(places.values(), 10)).values
    return {name: values[place] for name, place in places.items()}
