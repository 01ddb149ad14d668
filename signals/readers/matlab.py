"""MAT-files up to version 7: `FILE:VARIABLE`, `FILE:VARIABLE:COLUMN`, `FILE:STRUCT.FIELD`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...common.errors import InputError
from .arrays import array_source
from .source import Request, Source


def read(requests: Sequence[Request]) -> list[list[Source]]:
    from scipy.io import loadmat

    path = requests[0].path
    try:
        with path.open("rb") as file:
            variables = dict(_arrays_in(loadmat(file, simplify_cells=True)))
    # SciPy meets a damaged file with whichever error the next step happens to raise.
    except Exception as error:
        raise InputError(
            f"cannot read {path} as a MAT-file ({error}): save it again with `save -v7`"
        ) from None
    return [list(_sources_of(request, variables)) for request in requests]


def _arrays_in(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Scalars and text are settings, not signals."""
    for name, value in fields.items():
        if name.startswith("__"):
            continue
        if isinstance(value, dict):
            yield from _arrays_in(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) and value.dtype.kind in "iufc" and value.size > 1:
            yield prefix + name, value


def _sources_of(request: Request, variables: dict[str, np.ndarray]) -> Iterator[Source]:
    names, _, columns = (request.channels or "").partition(":")
    if names[:1].isdecimal():
        names, columns = "", names
    for wanted in names.split(","):
        name = _find(request.path, wanted.strip(), variables)
        label = f"{request.path}:{name}"
        yield array_source(request, label, columns or None, variables[name].view)


def _find(path: Path, wanted: str, variables: dict[str, np.ndarray]) -> str:
    if wanted in variables:
        return wanted
    found = [name for name in variables if name.casefold() == wanted.casefold() or not wanted]
    if len(found) == 1:
        return found[0]
    if not variables:
        raise InputError(f"{path} holds no numeric vector or matrix: save the samples as one")
    listed = ", ".join(list(variables)[:12]) + (", ..." if len(variables) > 12 else "")
    problem = f"has no vector or matrix {wanted!r}" if wanted else "holds several variables"
    raise InputError(f"{path} {problem}: name one of {listed} as {path.name}:VARIABLE")
