"""Users' text files: UTF-8 or, with a byte-order mark, UTF-16."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import webencodings

from ...common.errors import InputError


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Bytes of another encoding become U+FFFD: harmless in a title, and no digit in a value."""
    try:
        with path.open("rb") as raw:
            _, encoding = webencodings.decode(raw.read(3), "utf-8")
        with path.open(encoding=encoding.codec_info.name, errors="replace") as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path, characters: int = -1) -> str:
    with open_text(path) as file:
        return file.read(characters)
