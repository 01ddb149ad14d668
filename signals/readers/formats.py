"""From specs, `FILE` or `FILE:CHANNEL[,CHANNEL]`, to the reader of each file's format."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...common.errors import InputError
from ..tables.text import read_text
from . import arrays, audio, coe, columns, ila, matlab, mif, raw, readmem, sigmf
from .foreign import refuse_foreign
from .source import Request, Source

_START = 1 << 14
# A file that only has the suffix of raw samples.
_OTHER_THAN_RAW = re.compile(rb"\x93NUMPY|MATLAB|RIFF....WAVE|[\t\n\r -~]{32,}\Z", re.S)


def parse_spec(
    spec: str | Path, radix: int | None, *, may_end_early: bool = False, wants_complex: bool = False
) -> Request:
    """The file is the longest start of `spec` that names one."""
    spec = str(spec)
    for end in [len(spec), *reversed([colon.start() for colon in re.finditer(":", spec)])]:
        path = Path(spec[:end])
        if end and path.exists():
            if not path.is_file():
                raise InputError(f"{path} is a folder or a pipe: name a file of samples")
            channels = spec[end + 1 :].strip() or None
            return Request(spec, path, channels, radix, may_end_early, wants_complex)
    raise InputError(f"cannot read {spec}: no such file")


def open_sources(requests: Sequence[Request]) -> list[list[Source]]:
    """The sources for each request. A file that several name is read once."""
    found: dict[Request, list[Source]] = {}
    for path in dict.fromkeys(request.path for request in requests):
        own = [request for request in requests if request.path == path]
        found.update(zip(own, _read(path, own), strict=True))
        if not all(source.samples for request in own for source in found[request]):
            raise InputError(f"{path} holds no samples")
    return [found[request] for request in requests]


def _read(path: Path, requests: Sequence[Request]) -> list[list[Source]]:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        magic = file.read(_START)
    if not magic:
        raise InputError(f"{path} is empty")
    if suffix in sigmf.SUFFIXES:
        return [sigmf.read(request) for request in requests]
    if suffix in raw.DATATYPES and not _OTHER_THAN_RAW.match(magic):
        return [raw.read(request) for request in requests]
    start = read_text(path, _START)
    is_text = "\0" not in start
    refuse_foreign(path, magic, is_text=is_text)
    if magic.startswith(b"\x93NUMPY") or suffix == ".npy":
        return [arrays.read_npy(request) for request in requests]
    if not is_text and (magic.startswith(b"MATLAB") or suffix == ".mat"):
        return matlab.read(requests)
    if not is_text or suffix in audio.SUFFIXES:
        return [audio.read(request) for request in requests]
    if ila.recognises(start):
        return ila.read(requests)
    for memory in (coe, mif, readmem):
        if memory.recognises(suffix, start):
            return [memory.read(request) for request in requests]
    return columns.read(requests)
