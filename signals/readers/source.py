"""What every reader is asked, and what it gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.errors import InputError

Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Request:
    """`spec` is what the user typed, and `channels` its part after the file's name."""

    spec: str
    path: Path
    channels: str | None
    radix: int | None = None
    may_end_early: bool = False
    wants_complex: bool = False
    """Then a file of just two channels, with none named, is I and Q."""


@dataclass(frozen=True)
class Words:
    """Says that values are a memory's or a probe's words. Outside decimal they have no sign yet."""

    radix: int
    bits: int | None = None
    """The width that the file declares."""
    digits: int | None = None
    """Of each word, if all have as many."""


@dataclass(frozen=True)
class Source:
    """Channels of one file. `blocks(size)` yields arrays of shape (size, channels)."""

    spec: str
    path: Path
    samples: int
    channels: int
    blocks: Callable[[int], Iterator[Reals]]
    locate: Callable[[int], str] = "sample {}".format
    rate: int | None = None
    pcm_bits: int | None = None
    words: Words | None = None
    is_audio: bool = False
    is_complex: bool = False
    """Whether the file itself says that these channels are I and Q."""


def in_memory(request: Request, values: Reals, **details: Any) -> Source:
    """One channel that has been read whole."""

    def blocks(size: int) -> Iterator[Reals]:
        return (values[start : start + size, None] for start in range(0, len(values), size))

    return Source(request.spec, request.path, len(values), 1, blocks, **details)


def chosen_columns(
    request: Request, name: str | Path, count: int, is_complex: bool = False
) -> tuple[list[int], bool]:
    """Among `count` unnamed channels, of which a complex one has two columns; and whether those
    chosen are complex."""
    channels = request.channels
    parts = [part.strip().lower() for part in (channels or "").split(",")]
    names_parts = {*parts} <= {"i", "q"}
    if not is_complex:
        if request.wants_complex and count == 2 and (not channels or names_parts):
            return (["iq".index(part) for part in parts] if channels else [0, 1]), False
        return numbered_channels(name, channels, count), False
    if count == 1 and names_parts:
        return ["iq".index(part) for part in parts], len(parts) == 2
    return [2 * n + part for n in numbered_channels(name, channels, count) for part in (0, 1)], True


def numbered_channels(name: str | Path, channels: str | None, count: int) -> list[int]:
    """For files whose channels have no names."""
    choices = f"{name}:0 to {name}:{count - 1}" if count > 1 else f"{name}:0"
    if channels is None:
        if count > 1:
            raise InputError(f"{name} has {count} channels: name one, from {choices}")
        return [0]
    numbers = [number.strip() for number in channels.split(",")]
    for number in numbers:
        if not number.isdecimal() or len(number) > 9 or int(number) >= count:
            raise InputError(f"{name} has no channel {number!r}: it offers {choices}")
    return [int(number) for number in numbers]
