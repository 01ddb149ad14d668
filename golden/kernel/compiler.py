"""How the kernel is compiled and cached."""

import hashlib
from pathlib import Path
from typing import Any

from numba import njit

# Nothing here allocates, and reference counting would cost more than a sample's arithmetic.
_OPTIONS: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

inlined = njit(forceinline=True, **_OPTIONS, **_NO_WRAPPERS)
cached = njit(cache=True, **_OPTIONS)


def source_digest() -> int:
    """Numba's cache watches one file, but also a function's closure, which can hold this."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return int.from_bytes(hashlib.sha256(sources).digest()[:7])
