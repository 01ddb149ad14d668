"""Channels of WAV, NPY and text files, found from a spec: `FILE` or `FILE:CHANNEL[,CHANNEL]`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np
import soundfile
from numpy.typing import NDArray

from ..common.errors import InputError
from ..common.tables import Table, read_table

Reals = NDArray[np.float64]

_PCM_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
# What recorders that write to a pipe put in the header in place of a length.
_UNKNOWN_LENGTHS = (range(0x7FFF0000, 0x80000100), range(0xFFFFFF00, 0x100000100))
_MOST_CHANNELS_OF_A_SHORT_FILE = 17  # sixteen inputs and d


@dataclass(frozen=True)
class Source:
    """The chosen channels of one file. `blocks(size)` yields arrays of shape (size, channels)."""

    spec: str
    path: Path
    samples: int
    channels: int
    blocks: Callable[[int], Iterator[Reals]]
    locate: Callable[[int], str] = "sample {}".format
    rate: int | None = None
    pcm_bits: int | None = None


def open_source(
    spec: str | Path, tables: dict[Path, Table], *, may_end_early: bool = False
) -> Source:
    """`tables` keeps the text files read so far, since x and d often share one."""
    spec = str(spec)
    path, channels = _split(spec)
    try:
        with path.open("rb") as file:
            magic = file.read(6)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not magic:
        raise InputError(f"{path} is empty")
    if magic[:4] in (b"RIFF", b"RIFX", b"RF64"):
        source = _open_wav(spec, path, channels)
    elif magic == b"\x93NUMPY":
        source = _open_npy(spec, path, channels)
    elif path.suffix.lower() in (".wav", ".npy"):
        raise InputError(f"{path} is not a {path.suffix[1:].upper()} file, despite its name")
    elif magic.startswith((b"PK\3\4", b"fLaC", b"OggS", b"ID3\3", b"ID3\4", b"MATLAB")):
        raise InputError(f"{path} is not WAV, NPY or text: export it as one of those")
    else:
        if path not in tables:
            tables[path] = read_table(path)
        source = _open_text(spec, tables[path], channels, may_end_early)
    if source.samples == 0:
        raise InputError(f"{path} holds no samples")
    return source


def _split(spec: str) -> tuple[Path, str | None]:
    """The longest start of `spec` that names a file, and what follows its colon."""
    ends = [len(spec), *reversed([colon.start() for colon in re.finditer(":", spec)])]
    for end in ends:
        path = Path(spec[:end])
        if end and path.exists():
            if not path.is_file():
                raise InputError(f"{path} is a folder or a pipe: name a WAV, NPY or text file")
            return path, spec[end + 1 :].strip() or None
    raise InputError(f"cannot read {spec}: no such file")


def _choose(path: Path, channels: str | None, count: int) -> list[int]:
    """Channel numbers, for files whose channels have no names."""
    choices = f"{path}:0 to {path.name}:{count - 1}" if count > 1 else f"{path}:0"
    if channels is None:
        if count > 1:
            raise InputError(f"{path} has {count} channels: name one, from {choices}")
        return [0]
    names = [name.strip() for name in channels.split(",")]
    for name in names:
        if not name.isdecimal() or int(name) >= count:
            raise InputError(f"{path} has no channel {name!r}: it offers {choices}")
    return [int(name) for name in names]


def _refuse_lying_down(path: Path, rows: int, columns: int) -> None:
    if columns > max(rows, _MOST_CHANNELS_OF_A_SHORT_FILE) and rows:
        raise InputError(
            f"{path} has {rows} rows of {columns} values: transpose it, to one row per sample"
        )


def _open_wav(spec: str, path: Path, channels: str | None) -> Source:
    try:
        info = soundfile.info(path.absolute())
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"cannot read {path}: {error.error_string.rstrip('.')}; "
            "export it again as WAV with 8 to 32-bit PCM or floating-point samples"
        ) from None
    _refuse_truncated(path, info.extra_info)
    chosen = _choose(path, channels, info.channels)

    def blocks(size: int) -> Iterator[Reals]:
        with soundfile.SoundFile(path.absolute()) as file:
            for start in range(0, info.frames, size):
                wanted = min(size, info.frames - start)
                block = file.read(wanted, dtype="float64", always_2d=True)
                if len(block) < wanted:
                    raise InputError(f"{path} ends before its header says: export it again")
                yield block[:, chosen]

    bits = _PCM_BITS.get(info.subtype)
    return Source(spec, path, info.frames, len(chosen), blocks, rate=info.samplerate, pcm_bits=bits)


def _refuse_truncated(path: Path, log: str) -> None:
    """libsndfile reads what is left of a cut file, and tells of the cut only in its log."""
    # The size of the whole file is the second choice: many writers get it slightly wrong.
    chunk = "data" if re.search(r"^data : \d+\b", log, re.M) else "RIF[FX]|  Riff size"
    if match := re.search(rf"^(?:{chunk}) : (\d+) \(should be (\d+)\)", log, re.M):
        promised, present = int(match[1]), int(match[2])
        if present < promised and not any(promised in span for span in _UNKNOWN_LENGTHS):
            raise InputError(
                f"{path} is cut short: {present} of {promised} bytes are there; "
                "copy or export it again"
            )


def _open_npy(spec: str, path: Path, channels: str | None) -> Source:
    def mapped() -> np.ndarray:
        try:
            array = np.load(path, mmap_mode="r")
        except (ValueError, EOFError, TokenError) as error:
            raise InputError(
                f"{path} is cut short or is no plain array ({error}): save it again with numpy.save"
            ) from None
        if array.dtype.kind not in "iuf" or array.ndim not in (1, 2):
            raise InputError(
                f"{path} holds {array.dtype} of shape {array.shape}: "
                "save real numbers, of shape (samples,) or (samples, channels)"
            )
        is_vector = array.ndim == 1 or (len(array) == 1 and channels is None)
        return array.reshape(-1, 1) if is_vector else array

    samples, count = mapped().shape
    _refuse_lying_down(path, samples, count)
    if count == 0:
        raise InputError(f"{path} holds no samples")
    chosen = _choose(path, channels, count)

    def blocks(size: int) -> Iterator[Reals]:
        # One map for the whole file would keep every page that was read resident.
        for start in range(0, samples, size):
            yield np.array(mapped()[start : start + size, chosen], dtype=np.float64)

    return Source(spec, path, samples, len(chosen), blocks)


def _open_text(spec: str, table: Table, channels: str | None, may_end_early: bool) -> Source:
    path, places = table.path, table.used_columns
    _refuse_lying_down(path, len(table.lines), len(places))
    if channels is not None:
        names = [channels] if table.has(channels) else channels.split(",")
        places = [table.place(name.strip()) for name in names]
    elif len(places) > 1:
        raise InputError(
            f"{path} has {len(places)} columns: name one as {path.name}:COLUMN; "
            + table.describe_columns()
            + ("" if table.names else " (if its commas mark decimals, write points instead)")
        )
    early = may_end_early and len(places) == 1
    values = np.column_stack([table.column(place, may_end_early=early) for place in places])
    lines = table.lines

    def blocks(size: int) -> Iterator[Reals]:
        return (values[start : start + size] for start in range(0, len(values), size))

    return Source(spec, path, len(values), len(places), blocks, lambda row: f"line {lines[row]}")
