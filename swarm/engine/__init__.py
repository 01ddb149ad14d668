"""The compiled machinery that every algorithm and structure shares."""

from . import instructions  # noqa: F401  (teaches Numba the vector operations)
