"""NPY files, and the channels of any array."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from tokenize import TokenError

import numpy as np

from ...common.errors import InputError
from ..iq import split
from ..tables.table import MOST_CHANNELS
from .source import Reals, Request, Source, chosen_columns


def read_npy(request: Request) -> list[Source]:
    # One map for the whole file would keep every page that was read resident.
    def mapped() -> np.ndarray:
        try:
            return np.load(request.path, mmap_mode="r")
        except (ValueError, EOFError, TokenError) as error:
            raise InputError(
                f"{request.path} is cut short or is no plain array ({error}): "
                "save it again with numpy.save"
            ) from None

    return [array_source(request, str(request.path), request.channels, mapped)]


def array_source(
    request: Request, name: str, channels: str | None, load: Callable[[], np.ndarray]
) -> Source:
    """The samples run down the columns, or along the rows where those are few and long."""
    array = load()
    if array.dtype.kind not in "iufc" or array.ndim not in (1, 2):
        raise InputError(
            f"{name} holds {array.dtype} of shape {array.shape}: "
            "save numbers, of shape (samples,) or (samples, channels)"
        )
    if not array.size:
        raise InputError(f"{name} holds no samples")
    rows, columns = array.shape if array.ndim == 2 else (1, len(array))
    is_vector = array.ndim == 1 or (rows == 1 and channels is None)
    lying = is_vector or rows <= MOST_CHANNELS < columns
    if not lying:
        refuse_lying_down(name, rows, columns)
    samples, count = (columns, rows) if lying else (rows, columns)
    is_complex = array.dtype.kind == "c"
    chosen, paired = chosen_columns(replace(request, channels=channels), name, count, is_complex)

    def blocks(size: int) -> Iterator[Reals]:
        for start in range(0, samples, size):
            upright = np.atleast_2d(load()).T if lying else load()
            yield np.array(split(upright[start : start + size])[:, chosen], dtype=np.float64)

    return Source(request.spec, request.path, samples, len(chosen), blocks, is_complex=paired)


def refuse_lying_down(name: str, rows: int, columns: int) -> None:
    if columns > max(rows, MOST_CHANNELS):
        raise InputError(
            f"{name} has {rows} rows of {columns} values: transpose it, to one row per sample"
        )
