"""SigMF recordings: a `.sigmf-meta` file beside its `.sigmf-data`, or both in a `.sigmf` archive.

The format's own Python package is under the LGPL, so it is not used.
"""

import json
import tarfile
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ...common.errors import InputError
from .raw import Dataset, dataset_source
from .source import Request, Source

_META, _DATA, _ARCHIVE = SUFFIXES = (".sigmf-meta", ".sigmf-data", ".sigmf")


class _Global(BaseModel):
    datatype: str = Field(alias="core:datatype")
    sample_rate: float | None = Field(None, alias="core:sample_rate", gt=0, le=1e13)
    channels: int = Field(1, alias="core:num_channels", ge=1, le=1 << 12)
    dataset: str | None = Field(None, alias="core:dataset")
    trailing_bytes: int = Field(0, alias="core:trailing_bytes", ge=0)


class _Capture(BaseModel):
    header_bytes: int = Field(0, alias="core:header_bytes", ge=0)


class _Metadata(BaseModel):
    whole: _Global = Field(alias="global")
    captures: list[_Capture] = []

    def dataset(self, path: Path, offset: int, size: int) -> Dataset:
        header, *later = [capture.header_bytes for capture in self.captures] or [0]
        if any(later):
            raise InputError(f"{path} has headers among its samples: save it with samples alone")
        whole = self.whole
        size -= header + whole.trailing_bytes
        rate = round(whole.sample_rate or 0) or None
        return Dataset(path, whole.datatype, offset + header, size, whole.channels, rate)


def read(request: Request) -> list[Source]:
    is_archive = request.path.suffix.lower() == _ARCHIVE
    return [dataset_source(request, (_in_archive if is_archive else _in_pair)(request.path))]


def _in_pair(path: Path) -> Dataset:
    is_meta = path.suffix.lower() == _META
    meta = path if is_meta else _beside(path, path.stem + _META)
    metadata = _parsed(meta, meta.read_bytes())
    data = _beside(path, metadata.whole.dataset or path.stem + _DATA) if is_meta else path
    return metadata.dataset(data, 0, data.stat().st_size)


def _beside(path: Path, name: str) -> Path:
    """In any letter case. Metadata cannot name a file in another folder."""
    others = (other for other in path.parent.iterdir() if other.name.lower() == name.lower())
    for other in sorted(others, key=lambda other: other.name != name):
        if other.is_file():
            return other
    raise InputError(f"{path} is half of a SigMF recording: put {name[:80]!r} beside it")


def _in_archive(path: Path) -> Dataset:
    try:
        with tarfile.open(path, "r:") as archive:
            files = {m.name: m for m in archive if m.isfile() and not m.issparse()}
            # macOS adds a "._" file for each.
            metas = [n for n in files if n.endswith(_META) and not Path(n).name.startswith("._")]
            data = files.get(metas[0].removesuffix(_META) + _DATA) if len(metas) == 1 else None
            if not (data and (meta := archive.extractfile(metas[0]))):
                raise InputError(
                    f"{path} does not hold just one whole recording: unpack it with `tar xf`, "
                    f"and name a {_META} file"
                )
            return _parsed(path, meta.read()).dataset(path, data.offset_data, data.size)
    except tarfile.TarError as error:
        raise InputError(f"{path} is cut short, or is no SigMF archive ({error})") from None


def _parsed(path: Path, text: bytes) -> _Metadata:
    try:
        return _Metadata.model_validate(json.loads(text))
    except ValidationError as error:
        fault = error.errors()[0]
        where = " > ".join(map(str, fault["loc"])) or "the top level"
        raise InputError(f"{path} is not SigMF metadata: {where}: {fault['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not SigMF metadata, which is JSON: {error}") from None
