"""Users' signal files: as reals of any scale, or as the integer codes that the core takes."""

import copy
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..common.progress import notice
from .agreement import (
    channel_count,
    excerpt,
    in_step,
    require_channels,
    require_rates,
    require_same_rate,
    to_common_length,
)
from .coding import REALS, Coding
from .conversion import (
    BLOCK,
    Codes,
    as_signed,
    checked_blocks,
    checked_codes,
    fitting_scale,
    rounded_reals,
)
from .iq import Values, clipped, split
from .readers.formats import open_sources, parse_spec
from .readers.source import Reals, Request, Source, in_memory

_ONSET_FRAME = 64
_FAINT = 0.01  # of full scale, as a capture in millivolts is

Specs = str | Path | Sequence[str | Path] | None
"""No file, one or several."""


@dataclass(frozen=True)
class Signal:
    """Finite values of any scale; `rate` is known for audio and SigMF files only."""

    values: Reals
    rate: int | None
    path: Path


def listed(specs: Specs) -> list[str]:
    return [str(specs)] if isinstance(specs, str | Path) else [str(spec) for spec in specs or ()]


def read_signal(spec: str | Path, coding: Coding = REALS, sample_bits: int | None = None) -> Signal:
    """Read one channel, given as `FILE` or `FILE:CHANNEL`.

    `sample_bits` is the width of words and offset-binary codes whose file declares none.
    """
    return _read_whole([spec], coding, sample_bits)[0]


def read_pair(
    x_spec: str | Path, d_spec: str | Path, coding: Coding = REALS, sample_bits: int | None = None
) -> tuple[Signal, Signal]:
    """Read an input and its output, which must agree in rate and, nearly, in length."""
    x, d = _read_whole([x_spec, d_spec], coding, sample_bits)
    return x, d


class Recording:
    """The x and d of a run, checked from end to end. Made by `open_recording`.

    `samples` and `rate` count rows, each of which has one sample of d and `samples_per_symbol` of
    x. A sample has two `parts` if it is complex.
    """

    def __init__(
        self,
        xs: Sequence[Source],
        ds: Sequence[Source],
        sample_bits: int,
        coding: Coding,
        parts: int = 1,
        samples_per_symbol: int = 1,
    ) -> None:
        sources = [*xs, *ds]
        self._xs, self._ds = xs, ds
        self.sample_bits, self.parts = sample_bits, parts
        self.samples_per_symbol = samples_per_symbol
        self.codes = coding.codes
        self.full_scale = shared_full_scale(sources, coding)
        self.is_wav = all(source.is_audio for source in sources)
        self.paths = tuple(dict.fromkeys(source.path for source in sources))

    @property
    def samples(self) -> int:
        return self._xs[0].samples // self.samples_per_symbol

    @property
    def d_samples(self) -> int:
        """The rows before d ends. Without a d, zeros stand in for it throughout."""
        return min([self.samples, *(d.samples for d in self._ds)])

    @property
    def has_d(self) -> bool:
        return bool(self._ds)

    @property
    def rate(self) -> int | None:
        rates = [round(x.rate / self.samples_per_symbol) for x in self._xs if x.rate]
        return next(filter(None, [*rates, *(d.rate for d in self._ds)]), None)

    @property
    def lsb(self) -> float:
        """What one code is worth in the files' own units."""
        return 1 if self.codes else (self.full_scale or 1) * 2.0 ** (1 - self.sample_bits)

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[Codes, Codes]]:
        """Yield x and d from the start, as the model takes them, at most `size` rows at a time.

        x has a column for each sample, input and part, and d one for each part if it has two.
        """
        spacing = self.samples_per_symbol
        d_blocks = self._code_blocks(self._ds, size)
        for x in self._code_blocks(self._xs, size * spacing):
            if not (rows := len(x) // spacing):
                return
            d = np.zeros((rows, self.parts), np.int32)
            if (given := next(d_blocks, None)) is not None:
                d[: len(given)] = given[:rows]
            yield x[: rows * spacing].reshape(rows, -1), d if self.parts == 2 else d[:, 0]

    def symbols(self, start: int, count: int = sys.maxsize) -> Iterator[Codes]:
        """Blocks of d alone, a column for each part. They go on where x has ended."""
        return self._code_blocks([excerpt(d, start, count) for d in self._ds], BLOCK)

    def read(self) -> tuple[Codes, Codes]:
        """All of x and d at once."""
        xs, ds = zip(*self.blocks(), strict=True)
        return np.concatenate(xs), np.concatenate(ds)

    def at_bits(self, sample_bits: int) -> "Recording":
        """The same reals, rounded to another width."""
        other = copy.copy(self)
        other.sample_bits = sample_bits
        return other

    def at_spacing(self, samples_per_symbol: int) -> "Recording":
        """The same samples, with another number of x's to each of d's."""
        other = copy.copy(self)
        other.samples_per_symbol = samples_per_symbol
        return other

    def with_d_from(self, start: int | None) -> "Recording":
        """Without the first samples of d or, for None, without any d."""
        other = copy.copy(self)
        other._ds = [] if start is None else [excerpt(d, start, d.samples) for d in self._ds]
        return other

    def excerpt(self, start: int, count: int) -> "Recording":
        """At most `count` rows, from row `start` on."""
        other, spacing = copy.copy(self), self.samples_per_symbol
        other._xs = [excerpt(x, start * spacing, count * spacing) for x in self._xs]
        other._ds = [excerpt(d, start, count) for d in self._ds]
        return other

    def onset(self) -> int:
        """Where x first comes within 20 dB of its mean level, to within a few samples before."""
        powers = [np.var(x, 0).sum() for x, _ in self.blocks()]
        least = np.mean(powers) / 100
        for number, (x, _) in enumerate(self.blocks()):
            frames = x[: len(x) // _ONSET_FRAME * _ONSET_FRAME].reshape(
                -1, _ONSET_FRAME, x.shape[1]
            )
            if len(loud := np.flatnonzero(np.var(frames, 1).sum(1) > least)):
                return number * BLOCK + int(loud[0]) * _ONSET_FRAME
        return 0

    def _code_blocks(self, sources: Sequence[Source], size: int) -> Iterator[Codes]:
        each = (self._codes_of(source, size) for source in sources)
        return (np.ascontiguousarray(np.hstack(columns)) for columns in zip(*each, strict=True))

    def _codes_of(self, source: Source, size: int) -> Iterator[Codes]:
        bits, every = self.sample_bits, [*self._xs, *self._ds]
        for start, block in checked_blocks(source, size):
            if self.codes:
                yield checked_codes(source, start, block, bits)
            else:
                yield rounded_reals(source, start, block, bits, self.full_scale or 1, every)


def recording_of(
    x: Values, d: Values, sample_bits: int, rate: int | None = None, samples_per_symbol: int = 1
) -> Recording:
    """Of values in memory, clipped as a converter would. x has a row for each sample of d."""
    request, parts = Request("memory", Path(), None), 1 + np.iscomplexobj(x)
    x = x.reshape(len(x) * samples_per_symbol, -1)
    xs = [in_memory(request, column) for column in split(clipped(x)).T]
    ds = [in_memory(request, column, rate=rate) for column in split(clipped(d[:, None])).T]
    return Recording(xs, ds, sample_bits, REALS, parts, samples_per_symbol)


def open_recording(
    x_specs: Sequence[str],
    d_spec: str | None,
    *,
    sample_bits: int,
    codes: bool = False,
    coding: Coding = REALS,
    inputs: int = 1,
    short_d: bool = False,
    long_d: bool = False,
    parts: int = 1,
    samples_per_symbol: int = 1,
) -> Recording:
    """Open the files and check every sample, so that no long run fails half-way.

    Values are reals in [-1, 1], or with `codes` the integers that the files store; `coding` has
    the other choices. With `short_d`, d is a link's symbols: it may end before x, or be missing,
    and is then padded with zeros. With `long_d` it may also go on after x. With two `parts`, every
    signal is I and Q.
    """
    coding, pairs = coding.with_codes(codes), parts == 2
    requests = [parse_spec(spec, coding.base, wants_complex=pairs) for spec in x_specs]
    if d_spec:
        requests.append(parse_spec(d_spec, coding.base, may_end_early=short_d, wants_complex=pairs))
    found = open_sources(requests)
    xs = [x for own in found[: len(x_specs)] for x in own]
    ds = found[-1] if d_spec else []
    require_channels(found, xs, ds, inputs, parts)
    for source in (*xs, *ds):
        if source.words and source.words.radix != 10 and coding == REALS:
            raise InputError(f"{source.spec} holds integer codes: pass --codes")
    require_rates(xs, ds, samples_per_symbol, short_d)
    xs, ds = ([as_signed(source, coding, sample_bits) for source in own] for own in (xs, ds))
    xs, ds = in_step(xs, ds, samples_per_symbol, short_d, long_d)
    recording = Recording(xs, ds, sample_bits, coding, parts, samples_per_symbol)
    if not recording.samples:
        raise InputError(
            f"{xs[0].spec} has fewer than the {samples_per_symbol} samples of a symbol"
        )
    peak = max(max(np.abs(x).max(), np.abs(d).max()) for x, d in recording.blocks())
    if coding == REALS and not recording.is_wav and peak * recording.lsb < _FAINT:
        notice(f"note: x and d peak at {peak} code(s); --full-scale auto would use the whole range")
    return recording


def _read_whole(specs: Sequence[str | Path], coding: Coding, bits: int | None) -> list[Signal]:
    found = open_sources([parse_spec(spec, coding.base) for spec in specs])
    sources = [as_signed(_only_channel(own), coding, bits) for own in found]
    require_same_rate(sources)
    sources = to_common_length(sources)
    full_scale, signals = shared_full_scale(sources, coding) or 1, []
    for source in sources:
        values = np.empty(source.samples)
        for start, block in checked_blocks(source):
            values[start : start + len(block)] = block[:, 0] / full_scale
        signals.append(Signal(values, source.rate, source.path))
    return signals


def shared_full_scale(sources: Sequence[Source], coding: Coding) -> float | None:
    if not coding.is_auto:
        return coding.scale
    scale = fitting_scale(sources)
    notice(f"note: --full-scale auto chose {scale:g}, for x and d alike")
    return scale


def _only_channel(sources: Sequence[Source]) -> Source:
    if sources[0].is_complex:
        raise InputError(f"{sources[0].spec} is complex: name one part, as FILE:I or FILE:Q")
    if (count := channel_count(sources)) != 1:
        raise InputError(f"{sources[0].spec} names {count} channels: name just one")
    return sources[0]
