"""Users' signal files: as reals of any scale, or as the integer codes that the core takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from ..common.tables import Table
from .sources import Reals, Source, open_source

Codes = NDArray[np.int32]

BLOCK = 1 << 16


@dataclass(frozen=True)
class Signal:
    """Finite values of any scale; `rate` is known for WAV files only."""

    values: Reals
    rate: int | None
    path: Path


def read_signal(spec: str | Path) -> Signal:
    """Read one channel, given as `FILE` or `FILE:CHANNEL`."""
    return _read_whole(open_source(spec, {}))


def read_pair(x_spec: str | Path, d_spec: str | Path) -> tuple[Signal, Signal]:
    """Read an input and its output, which must agree in rate and length."""
    tables: dict[Path, Table] = {}
    x, d = (open_source(spec, tables) for spec in (x_spec, d_spec))
    _require_same_rate([x, d])
    _require_same_length(x, d)
    return _read_whole(x), _read_whole(d)


class Recording:
    """The x and d of a run, checked from end to end. Made by `open_recording`."""

    def __init__(self, xs: Sequence[Source], d: Source, sample_bits: int, codes: bool) -> None:
        sources = [*xs, d]
        self._xs, self._d = xs, d
        self.sample_bits = sample_bits
        self.codes = codes
        self.samples = xs[0].samples
        self.d_samples = d.samples
        self.rate = next((source.rate for source in sources if source.rate), None)
        self.is_wav = all(source.rate for source in sources)
        self.paths = tuple(dict.fromkeys(source.path for source in sources))

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[Codes, Codes]]:
        """Yield x, of shape (n, inputs), and d, of shape (n,), from the start; n <= `size`."""
        d_blocks = self._code_blocks(self._d, size)
        for columns in zip(*(self._code_blocks(x, size) for x in self._xs), strict=True):
            x = np.ascontiguousarray(np.hstack(columns))
            d = np.zeros(len(x), np.int32)
            if (given := next(d_blocks, None)) is not None:
                d[: len(given)] = given[:, 0]
            yield x, d

    def read(self) -> tuple[Codes, Codes]:
        """All of x and d at once."""
        xs, ds = zip(*self.blocks(), strict=True)
        return np.concatenate(xs), np.concatenate(ds)

    def _code_blocks(self, source: Source, size: int) -> Iterator[Codes]:
        convert = _checked_codes if self.codes else _rounded_reals
        for start, block in _finite_blocks(source, size):
            yield convert(source, start, block, self.sample_bits)


def open_recording(
    x_specs: Sequence[str],
    d_spec: str,
    *,
    sample_bits: int,
    codes: bool = False,
    inputs: int = 1,
    short_d: bool = False,
) -> Recording:
    """Open the files and check every sample, so that no long job fails half-way.

    Values are reals in [-1, 1], or with `codes` the integers that the files store.
    With `short_d`, d may end before x and is then padded with zeros.
    """
    tables: dict[Path, Table] = {}
    xs = [open_source(spec, tables) for spec in x_specs]
    d = open_source(d_spec, tables, may_end_early=short_d)
    _require_one_channel(d)
    given = sum(x.channels for x in xs)
    if given != inputs:
        raise InputError(
            f"x names {given} channel(s) and the design has {inputs} input(s): "
            "give one for each, with an --x apiece or as FILE:0,1,..."
        )
    _require_same_rate([*xs, d])
    for other in xs[1:]:
        _require_same_length(xs[0], other)
    if not (short_d and d.samples < xs[0].samples):
        _require_same_length(xs[0], d)
    recording = Recording(xs, d, sample_bits, codes)
    for _ in recording.blocks():
        pass
    return recording


def _read_whole(source: Source) -> Signal:
    _require_one_channel(source)
    values = np.empty(source.samples)
    for start, block in _finite_blocks(source, BLOCK):
        values[start : start + len(block)] = block[:, 0]
    return Signal(values, source.rate, source.path)


def _require_one_channel(source: Source) -> None:
    if source.channels != 1:
        raise InputError(f"{source.spec} names {source.channels} channels: name just one")


def _require_same_rate(sources: Sequence[Source]) -> None:
    timed = [source for source in sources if source.rate]
    for other in timed[1:]:
        if other.rate != timed[0].rate:
            raise InputError(
                f"{timed[0].spec} is at {timed[0].rate} Hz and {other.spec} at {other.rate} Hz: "
                f"resample one, for example with `sox IN.wav -r {timed[0].rate} OUT.wav`"
            )


def _require_same_length(first: Source, other: Source) -> None:
    if first.samples != other.samples:
        raise InputError(
            f"{first.spec} has {first.samples} samples and {other.spec} has {other.samples}: "
            "trim the longer one or pad the shorter, keeping their starts aligned"
        )


def _finite_blocks(source: Source, size: int) -> Iterator[tuple[int, Reals]]:
    for number, block in enumerate(source.blocks(size)):
        start, bad = number * size, ~np.isfinite(block)
        if bad.any():
            where = _first(source, start, block, bad)
            raise InputError(f"{where} is not a finite number; correct or remove it")
        yield start, block


def _first(source: Source, start: int, block: Reals, bad: NDArray[np.bool_]) -> str:
    row, column = np.argwhere(bad)[0]
    return f"{source.spec}, {source.locate(start + row)}: {block[row, column]:.12g}"


def _rounded_reals(source: Source, start: int, block: Reals, bits: int) -> Codes:
    bad = np.abs(block) > 1
    if bad.any():
        peak, whole = 0.0, True
        for _, values in _finite_blocks(source, BLOCK):
            peak = max(peak, np.abs(values).max())
            whole = whole and bool((values == np.rint(values)).all())
        way_out = f"scale the signal down (its peak is {peak:.12g})"
        if whole and source.rate is None:
            way_out = f"pass --codes if these are integer codes, or {way_out}"
        raise InputError(f"{_first(source, start, block, bad)} is outside [-1, 1]; {way_out}")
    scale = 1 << (bits - 1)
    return np.minimum(np.rint(block * scale), scale - 1).astype(np.int32)


def _checked_codes(source: Source, start: int, block: Reals, bits: int) -> Codes:
    if source.rate:
        if source.pcm_bits is None:
            raise InputError(f"{source.path} is not integer PCM, so it has no codes: drop --codes")
        block = block * (1 << (source.pcm_bits - 1))
    bad = block != np.rint(block)
    if bad.any():
        where = _first(source, start, block, bad)
        raise InputError(f"{where} is not an integer code; drop --codes if the values are reals")
    limit = 1 << (bits - 1)
    bad = (block < -limit) | (block >= limit)
    if bad.any():
        way_out = "drop --codes to map full scale to full scale" if source.rate else "rescale them"
        raise InputError(
            f"{_first(source, start, block, bad)} is outside the signed {bits}-bit codes, "
            f"{-limit} to {limit - 1}; raise sample_bits, or {way_out}"
        )
    return block.astype(np.int32)
