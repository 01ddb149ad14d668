"""Binary samples with no header, as software radios record them: `.cf32`, `.ci16` and the like."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from .source import Reals, Request, Source, chosen_columns

_SPELLINGS = {
    "cf32_le": (".cf32", ".fc32", ".cfile"),
    "cf64_le": (".cf64", ".fc64"),
    "ci16_le": (".ci16", ".cs16", ".sc16"),
    "ci8": (".ci8", ".cs8", ".sc8"),
    "cu8": (".cu8",),
}
DATATYPES = {suffix: datatype for datatype, suffixes in _SPELLINGS.items() for suffix in suffixes}
"""By suffix, in SigMF's notation."""

_DATATYPE = re.compile(r"([rc])(?:(f32|f64|[iu]16|[iu]32)_([lb])e|([iu]8)(?:_[lb]e)?)")


@dataclass(frozen=True)
class Dataset:
    """`size` bytes of the file `path`, from `offset` on. Channels take turns, each I before Q."""

    path: Path
    datatype: str
    offset: int
    size: int
    channels: int = 1
    rate: int | None = None


def read(request: Request) -> list[Source]:
    path = request.path
    dataset = Dataset(path, DATATYPES[path.suffix.lower()], 0, path.stat().st_size)
    return [dataset_source(request, dataset)]


def dataset_source(request: Request, dataset: Dataset) -> Source:
    """Integers are scaled as PCM audio is: their range is ±1."""
    if not (form := _DATATYPE.fullmatch(dataset.datatype.lower())):
        raise InputError(
            f"{request.path} has the datatype {dataset.datatype[:20]!r}: expected one such as "
            "cf32_le, ci16_le, cu8 or rf32_le"
        )
    number = form[2] or form[4]
    kind, bits, is_complex = number[0], int(number[1:]), form[1] == "c"
    dtype = np.dtype(f"{'>' if form[3] == 'b' else '<'}{kind}{bits // 8}")
    width = dataset.channels * (1 + is_complex)
    samples, left_over = divmod(max(dataset.size, 0), width * dtype.itemsize)
    if left_over:
        raise InputError(
            f"{dataset.path} ends {left_over} byte(s) into a sample of {dataset.datatype}: it is "
            "cut short, or has another datatype"
        )
    columns, paired = chosen_columns(request, request.path, dataset.channels, is_complex)
    half = 1 if kind == "f" else 1 << (bits - 1)

    def blocks(size: int) -> Iterator[Reals]:
        with dataset.path.open("rb") as file:
            file.seek(dataset.offset)
            for start in range(0, samples, size):
                rows = np.fromfile(file, dtype, min(size, samples - start) * width)
                with np.errstate(invalid="ignore"):  # a NaN is refused later, with its place
                    values = rows.reshape(-1, width)[:, columns].astype(np.float64)
                yield values / half - (kind == "u")

    return Source(
        request.spec,
        dataset.path,
        samples,
        len(columns),
        blocks,
        rate=dataset.rate,
        pcm_bits=None if kind == "f" else bits,
        is_complex=paired,
    )
