"""System identification: a fixed step learns a path from white signals."""

from collections.abc import Callable

from ..design.structure import Structure
from .paths import PathAdviser, PathJob


class _Adviser(PathAdviser):
    def checks(self) -> list[Callable[[], None]]:
        return [*super().checks(), self.normalisation]

    def normalisation(self) -> None:
        design, level = self.latest.design, self.statistics.level
        if not (design.mu_lms or design.mu_ssslms) and level.loud > 1.4 * level.mean:
            message = "a fixed step cannot follow the changing level of x"
            self.offer("normalise", message, [{"normalise": True}])


class Identify(PathJob):
    adviser = _Adviser

    @staticmethod
    def suits(structure: Structure) -> bool:
        return True
