"""How the kernel is compiled and cached."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numba import njit

# Nothing here allocates, and reference counting would cost more than a sample's arithmetic.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

inlined = njit(forceinline=True, **_OPTIONS, **_NO_WRAPPERS)

Switch = Literal[True] | None
"""A flag that is part of a type. `is not None` is then settled while compiling, and the loop drops
what it does not need. Each switch multiplies the compilations, so there are few."""


def cached(function: Any) -> Any:
    """Numba's cache watches only the function's own file, so its name takes a digest of all."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += "_" + hashlib.sha256(sources).hexdigest()[:16]
    return njit(cache=True, **_OPTIONS)(function)


def integers(*names: str) -> np.dtype[np.void]:
    """A record, whose fields compiled code can change in place."""
    return np.dtype([(name, np.int64) for name in names])
