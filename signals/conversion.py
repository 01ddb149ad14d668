"""From the values that files hold to signed integers, and to the codes that the core takes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from ..common.progress import notice
from .coding import Coding
from .readers.source import Reals, Source, Words

Codes = NDArray[np.int32]

BLOCK = 1 << 16

_OVERLOAD = (9.9e37, 9.91e37)  # SCPI's infinity and not-a-number
_HEADROOM = 1.1  # for y, which overshoots d while it converges
_ROUND_SCALES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def checked_blocks(source: Source, size: int = BLOCK) -> Iterator[tuple[int, Reals]]:
    """Each block of finite values, with its first sample's number."""
    for number, block in enumerate(source.blocks(size)):
        start, size_of = number * size, np.abs(block)
        if not size_of.max() < _OVERLOAD[0]:
            problem = "is not a finite number; correct or remove it"
            _refuse(source, start, block, ~np.isfinite(block), problem)
            problem = "is an instrument's mark for an overload; capture again at a wider range"
            _refuse(source, start, block, np.isin(size_of, _OVERLOAD), problem)
        yield start, block


def as_signed(source: Source, coding: Coding, sample_bits: int | None) -> Source:
    """The same samples, with words in two's complement or offset binary given their signs."""
    if coding.codes and (source.is_audio or source.pcm_bits):
        if source.pcm_bits is None:
            raise InputError(f"{source.path} is not integer PCM, so it has no codes: drop --codes")
        full_scale = 1 << (source.pcm_bits - 1)
        source = _mapped(source, lambda _, block: block * full_scale)
    words = source.words or Words(10)
    if words.radix == 10 and not coding.offset_binary:
        return source
    low, high = _extremes(source)
    bits = words.bits or _undeclared_bits(source, words, int(high), sample_bits)
    half = 1 << (bits - 1)
    if coding.offset_binary and high < half:
        notice(
            f"note: all of {source.spec} lies below {half}, the zero of {bits}-bit offset binary"
        )
    elif not coding.offset_binary and not words.bits and high < half and high - low > 1:
        notice(
            f"note: no word of {source.spec} is negative at {bits} bits; "
            "if its words are narrower, set sample_bits to their width"
        )

    def signed(start: int, block: Reals) -> Reals:
        form = "offset-binary codes" if coding.offset_binary else "words"
        way_out = "correct it" if words.bits else "set sample_bits to their width"
        way_out += ", or drop --offset-binary" * coding.offset_binary
        problem = f"is outside the {bits}-bit {form}, 0 to {2 * half - 1}; {way_out}"
        _refuse(source, start, block, (block < 0) | (block >= 2 * half), problem)
        return block - half if coding.offset_binary else block - 2 * half * (block >= half)

    return _mapped(source, signed)


def fitting_scale(sources: Sequence[Source]) -> float:
    """One round full scale for all, so that the weights between them stay true."""
    peak = _HEADROOM * max(abs(value) for source in sources for value in _extremes(source))
    if not 1e-300 < peak < 1e300:
        return 1.0
    decade = math.floor(math.log10(peak))
    return next(scale for s in _ROUND_SCALES if (scale := float(f"{s}e{decade}")) >= peak)


def rounded_reals(
    source: Source, start: int, block: Reals, bits: int, full_scale: float, every: Sequence[Source]
) -> Codes:
    if (bad := np.abs(block) > full_scale).any():
        way_out = f"pass --full-scale {fitting_scale(every):g}, which fits x and d, or auto"
        whole = all((values == np.rint(values)).all() for _, values in checked_blocks(source))
        if whole and not source.is_audio and full_scale == 1:
            offset = " --offset-binary" * (source.words is None and _is_offset(source, bits))
            way_out = f"pass --codes{offset} if these are integer codes, or else {way_out}"
        problem = f"is outside [-{full_scale:g}, {full_scale:g}]; {way_out}"
        _refuse(source, start, block, bad, problem)
    scale = 1 << (bits - 1)
    return np.minimum(np.rint(block / full_scale * scale), scale - 1).astype(np.int32)


def checked_codes(source: Source, start: int, block: Reals, bits: int) -> Codes:
    problem = "is not an integer code; drop --codes if the values are reals"
    _refuse(source, start, block, block != np.rint(block), problem)
    limit = 1 << (bits - 1)
    if (bad := (block < -limit) | (block >= limit)).any():
        way_out = "raise sample_bits, or pass --full-scale auto in place of --codes"
        if source.pcm_bits:
            way_out = "raise sample_bits, or drop --codes to map full scale to full scale"
        if _is_offset(source, bits):
            way_out = f"pass --offset-binary if {limit} stands for zero, or {way_out}"
        problem = f"is outside the signed {bits}-bit codes, {-limit} to {limit - 1}; {way_out}"
        _refuse(source, start, block, bad, problem)
    return block.astype(np.int32)


def _undeclared_bits(source: Source, words: Words, largest: int, sample_bits: int | None) -> int:
    """As a Verilog memory of samples would load them, unless the words are plainly wider."""
    written = (words.digits or 0) * (words.radix.bit_length() - 1) if words.radix != 10 else 0
    if sample_bits is None:
        if not written:
            raise InputError(
                f"{source.spec} does not say how wide its codes are: pass --sample-bits"
            )
        return written
    if 0 < written < sample_bits and largest >> (written - 1):
        raise InputError(
            f"{source.spec} has words of at most {written} bits, whose sign is unclear at "
            f"{sample_bits}: set sample_bits to their width, or extend their sign bits"
        )
    return written if written and largest >> sample_bits else sample_bits


def _is_offset(source: Source, bits: int) -> bool:
    low, high = _extremes(source)
    return low >= 0 and high >= 1 << (bits - 1)


def _extremes(source: Source) -> tuple[float, float]:
    lows, highs = zip(*((b.min(), b.max()) for _, b in checked_blocks(source)), strict=True)
    return float(min(lows)), float(max(highs))


def _mapped(source: Source, change: Callable[[int, Reals], Reals]) -> Source:
    def blocks(size: int) -> Iterator[Reals]:
        return (change(start, block) for start, block in checked_blocks(source, size))

    return replace(source, blocks=blocks)


def _refuse(source: Source, start: int, block: Reals, bad: NDArray[np.bool_], problem: str) -> None:
    if bad.any():
        row, column = np.argwhere(bad)[0]
        where = f"{source.spec}, {source.locate(start + row)}"
        raise InputError(f"{where}: {block[row, column]:.12g} {problem}")
