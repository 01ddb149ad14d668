"""A tap section's arithmetic, for each kind of number. Each has a `compute` and a `term`."""

from types import ModuleType

from ...design.structure import Structure
from . import complex, real


def arithmetic(structure: Structure) -> ModuleType:
    return complex if structure.parts > 1 else real
