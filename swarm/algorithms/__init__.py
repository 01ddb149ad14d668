"""The algorithms. Every module here is loaded, so a new one needs no other change."""

import pkgutil
from importlib import import_module

from .base import ALGORITHMS, Algorithm, make_algorithm

__all__ = ["ALGORITHMS", "Algorithm", "make_algorithm"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
