"""Whether the files of one recording go together, in their channels, rates and lengths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..common.progress import notice
from .readers.source import Reals, Source

# Recorders that start together seldom stop together.
_LENGTH_TOLERANCE = 0.05
MOST_SAMPLES_A_SYMBOL = 4


class LayoutError(InputError):
    """The files are sound, but for a design with these `settings`."""

    def __init__(self, reason: str, settings: dict[str, Any], other_way: str) -> None:
        keys = " and ".join(f"{key} = {str(value).lower()}" for key, value in settings.items())
        super().__init__(f"{reason}: set {keys}, or {other_way}")
        self.reason, self.settings = reason, settings


def channel_count(sources: Sequence[Source]) -> int:
    return sum(source.channels for source in sources)


def require_channels(
    found: list[list[Source]], xs: list[Source], ds: list[Source], inputs: int, parts: int
) -> None:
    given = channel_count(xs)
    if parts == 2:
        if real := [own[0].spec for own in found if channel_count(own) % 2]:
            two = "name two channels, as FILE:I,Q"
            if len(real) < len(found):
                raise InputError(f"{real[0]} is real, among complex signals: {two}")
            raise LayoutError(f"{real[0]} is real", {"complex": False}, two)
    elif (pair := next((s for s in (*xs, *ds) if s.is_complex), None)) or (
        given == 2 * inputs and channel_count(ds) == 2
    ):
        reason = f"{pair.spec} is complex" if pair else "x and d each name two channels"
        raise LayoutError(reason, {"complex": True}, "name one channel of each, such as FILE:I")
    if ds and (count := channel_count(ds)) != parts:
        wanted = "just one" if parts == 1 else "one pair of I and Q"
        raise InputError(f"{ds[0].spec} names {count} channels: name {wanted}")
    if given != inputs * parts:
        raise InputError(
            f"x names {given // parts} {'complex ' * (parts - 1)}channel(s) and the design has "
            f"{inputs} input(s): give one for each, with an --x apiece or as FILE:0,1,..."
        )


def require_rates(xs: list[Source], ds: list[Source], spacing: int, are_symbols: bool) -> None:
    require_same_rate(xs)
    x, d = (next((source for source in own if source.rate), None) for own in (xs, ds))
    if not (x and d and x.rate and d.rate) or abs(x.rate - spacing * d.rate) < spacing:
        return
    multiple = round(x.rate / d.rate)
    is_whole = abs(x.rate - multiple * d.rate) < multiple <= MOST_SAMPLES_A_SYMBOL
    rates = f"{x.spec} is at {x.rate} Hz and {d.spec} at {d.rate} Hz"
    if is_whole and (are_symbols or spacing > 1):
        raise LayoutError(rates, {"samples_per_symbol": multiple}, "correct the rates")
    if spacing > 1:
        raise InputError(f"{rates}: resample x to {spacing} times the rate of d")
    require_same_rate([x, d])


def require_same_rate(sources: Sequence[Source]) -> None:
    timed = [source for source in sources if source.rate]
    for other in timed[1:]:
        if other.rate != timed[0].rate:
            raise InputError(
                f"{timed[0].spec} is at {timed[0].rate} Hz and {other.spec} at {other.rate} Hz: "
                f"resample one, for example with `sox IN.wav -r {timed[0].rate} OUT.wav`"
            )


def in_step(
    xs: list[Source], ds: list[Source], spacing: int, short_d: bool, long_d: bool
) -> tuple[list[Source], list[Source]]:
    """Cut to lengths that go together."""
    length = min(x.samples for x in xs)
    if not ds or (short_d and (long_d or spacing > 1 or ds[0].samples < length)):
        return to_common_length(xs), to_common_length(ds) if ds else []
    if spacing == 1:
        multiple = length // ds[0].samples
        is_whole = 1 < multiple <= MOST_SAMPLES_A_SYMBOL and length % ds[0].samples < multiple
        if is_whole and not xs[0].is_audio:
            raise InputError(
                f"{xs[0].spec} has {length:,} samples and {ds[0].spec} has {ds[0].samples:,}: if x "
                f"is at {multiple} times the rate, resample it or set samples_per_symbol = "
                f"{multiple}; if it only lasts longer, trim it, keeping the starts aligned"
            )
        both = to_common_length([*xs, *ds])
        return both[: len(xs)], both[len(xs) :]
    rows = min(length // spacing, ds[0].samples)
    if rows < (1 - _LENGTH_TOLERANCE) * max(length // spacing, ds[0].samples):
        raise InputError(
            f"{xs[0].spec} has {length:,} samples and {ds[0].spec} has {ds[0].samples:,}: with "
            f"samples_per_symbol = {spacing}, x needs that many for each of d's"
        )
    return [excerpt(x, 0, rows * spacing) for x in xs], [excerpt(d, 0, rows) for d in ds]


def to_common_length(sources: Sequence[Source]) -> list[Source]:
    by_length = sorted(sources, key=lambda source: source.samples)
    short, long = by_length[0], by_length[-1]
    lengths = f"{short.spec} has {short.samples:,} samples and {long.spec} has {long.samples:,}"
    multiple = round(ratio := long.samples / short.samples)
    if 1 < multiple <= 8 and abs(ratio / multiple - 1) < 0.002:
        raise InputError(
            f"{lengths}: if that is at {multiple} times the rate, resample it; if it only lasts "
            "longer, trim it, keeping the starts aligned"
        )
    if short.samples < (1 - _LENGTH_TOLERANCE) * long.samples:
        raise InputError(
            f"{lengths}: trim the longer one or pad the shorter, keeping their starts aligned"
        )
    if short.samples < long.samples:
        notice(f"note: {lengths}; the first {short.samples:,} of each are used")
    return [excerpt(source, 0, short.samples) for source in sources]


def excerpt(source: Source, start: int, count: int) -> Source:
    count = max(min(count, source.samples - start), 0)

    def blocks(size: int) -> Iterator[Reals]:
        held, left, skip = np.zeros((0, source.channels)), count, start
        for block in source.blocks(size):
            held = np.concatenate([held, block[skip:]]) if len(held) else block[skip:]
            skip = max(skip - len(block), 0)
            while left and len(held) >= (length := min(size, left)):
                yield held[:length]
                held, left = held[length:], left - length
            if not left:
                return

    return replace(source, samples=count, blocks=blocks, locate=lambda n: source.locate(start + n))
