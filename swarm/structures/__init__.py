"""The filter structures. Every module here is loaded, so a new one needs no other change."""

import pkgutil
from importlib import import_module

from .base import STRUCTURES, Structure, parse_model

__all__ = ["STRUCTURES", "Structure", "parse_model"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
