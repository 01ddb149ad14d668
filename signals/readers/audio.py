"""WAV, FLAC, AIFF, Ogg, MP3 and the rest of what libsndfile reads."""

import re
from collections.abc import Iterator
from pathlib import Path

import soundfile

from ...common.errors import InputError
from .source import Reals, Request, Source, chosen_columns

SUFFIXES = (".wav", ".flac", ".aif", ".aiff", ".ogg", ".opus", ".mp3", ".au", ".caf", ".sph")

_PCM_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
# What recorders that write to a pipe put in the header in place of a length.
_UNKNOWN_LENGTHS = (range(0x7FFF0000, 0x80000100), range(0xFFFFFF00, 0x100000100))
_UNKNOWN_FRAMES = 1 << 62


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile would seek after every block, which upsets the MP3 decoder."""
        return False


def read(request: Request) -> list[Source]:
    path = request.path
    try:
        info = soundfile.info(path.absolute())
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"cannot read {path}: {error.error_string.rstrip('.')}; export it again as WAV with "
            "8 to 32-bit PCM or floating-point samples, or as NPY, MAT or text"
        ) from None
    _refuse_truncated(path, info.extra_info)
    chosen, _ = chosen_columns(request, path, info.channels)
    frames = info.frames
    if info.format == "MP3" or frames > _UNKNOWN_FRAMES:  # the header may hold only an estimate
        frames = sum(map(len, _decoded(path, 1 << 16)))

    def blocks(size: int) -> Iterator[Reals]:
        decoded = _decoded(path, size)
        for start in range(0, frames, size):
            block = next(decoded, None)
            if block is None or len(block) < min(size, frames - start):
                raise InputError(f"{path} ends before its header says: export it again")
            yield block[: frames - start, chosen]

    details = {"rate": info.samplerate, "pcm_bits": _PCM_BITS.get(info.subtype), "is_audio": True}
    return [Source(request.spec, path, frames, len(chosen), blocks, **details)]


def _decoded(path: Path, size: int) -> Iterator[Reals]:
    try:
        with _Stream(path.absolute()) as file:
            while len(block := file.read(size, dtype="float64", always_2d=True)):
                yield block
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".")
        raise InputError(f"{path} is damaged or cut short ({cause}): export it again") from None


def _refuse_truncated(path: Path, log: str) -> None:
    """libsndfile reads what is left of a cut file, and tells of the cut only in its log."""
    # The size of the whole file is the second choice: many writers get it slightly wrong.
    data = r"data| SSND|  Data Size  "
    chunk = data if re.search(rf"^(?:{data}) : \d+\b", log, re.M) else "RIF[FX]|  Riff size"
    if match := re.search(rf"^(?:{chunk}|riff) : (\d+) \(should be (\d+)\)", log, re.M):
        promised, present = int(match[1]), int(match[2])
        if present < promised and not any(promised in span for span in _UNKNOWN_LENGTHS):
            raise InputError(
                f"{path} is cut short: {present} of {promised} bytes are there; "
                "copy or export it again"
            )
