"""The error against d."""

from ...design.structure import Reference
from ..schedule import Control


def reference(rule: Reference, y: int, d: int, control: Control) -> tuple[int, int]:
    return d - y, 0
