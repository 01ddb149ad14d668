"""Users' files read whole, as real or complex signals, with any number of inputs.

Two channels could be I and Q or two real inputs, so the output decides: x is complex if d is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from .agreement import channel_count, require_same_rate, to_common_length
from .coding import REALS, Coding
from .conversion import as_signed, checked_blocks
from .files import (
    Specs,
    listed,
    shared_full_scale,
)
from .readers.formats import open_sources, parse_spec
from .readers.source import Request


@dataclass(frozen=True)
class Capture:
    """Finite values of any scale. With several inputs, x has a column for each."""

    x: NDArray[Any]
    d: NDArray[Any] | None
    rate: int | None
    full_scale: float | None  # by which the files' values were divided
    paths: tuple[Path, ...]


def read_capture(
    x_specs: Specs,
    d_spec: str | Path | None,
    coding: Coding = REALS,
    sample_bits: int | None = None,
    *,
    samples: str | None = None,
    is_complex: bool | None = None,
) -> Capture:
    """`samples` is FIRST:STOP. `is_complex` says what to expect, as it must if there is no d."""
    specs = listed(x_specs)
    if not specs:
        raise InputError("name the input's file, with --x")
    requests = [
        parse_spec(spec, coding.base, wants_complex=bool(is_complex))
        for spec in [*specs, *listed(d_spec)]
    ]
    opened = open_sources(requests)
    counts, paired = [channel_count(own) for own in opened], [own[0].is_complex for own in opened]
    if is_complex is None:
        is_complex = counts[-1] > 1 if d_spec else any(paired)
    _require_counts(requests, counts, paired, is_complex, has_d=bool(d_spec))
    sources = [as_signed(source, coding, sample_bits) for own in opened for source in own]
    require_same_rate(sources)
    sources = to_common_length(sources)
    full_scale, span = shared_full_scale(sources, coding), _span(samples, sources[0].samples)
    values, at = np.empty((sources[0].samples, sum(counts))), 0
    for source in sources:
        for start, block in checked_blocks(source):
            values[start : start + len(block), at : at + source.channels] = block / (
                full_scale or 1
            )
        at += source.channels
    signals = values[span].view(complex) if is_complex else values[span]
    x, d = (signals[:, :-1], signals[:, -1]) if d_spec else (signals, None)
    rate = next((source.rate for source in sources if source.rate), None)
    paths = tuple(dict.fromkeys(request.path for request in requests))
    return Capture(x if x.shape[1] > 1 else x[:, 0], d, rate, full_scale, paths)


def _require_counts(
    requests: Sequence[Request],
    counts: list[int],
    paired: list[bool],
    is_complex: bool,
    has_d: bool,
) -> None:
    if has_d and counts[-1] > 1 + is_complex:
        wanted = "one, or two for I and Q" if is_complex else "just one, for a real signal"
        raise InputError(f"{requests[-1].spec} names {counts[-1]} channels: name {wanted}")
    for request, count, is_paired in zip(requests, counts, paired, strict=True):
        if is_complex and count % 2:
            raise InputError(
                f"{request.spec} is real, among complex signals: name two channels, as FILE:I,Q"
            )
        if is_paired and not is_complex:
            raise InputError(f"{request.spec} is complex, among real signals: name one channel")


def _span(text: str | None, samples: int) -> slice:
    if text is None:
        return slice(0, samples)
    if not (found := re.fullmatch(r"(\d{0,15}):(\d{0,15})", re.sub(r"[\s_,]", "", text))):
        raise InputError(f"--samples {text}: write FIRST:STOP, such as 100:5000 or 100:")
    first, stop = int(found[1] or 0), int(found[2] or samples)
    if not first < stop <= samples:
        raise InputError(f"--samples {text}: choose from the {samples:,} there are, 0:{samples}")
    return slice(first, stop)
