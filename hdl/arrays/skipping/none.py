"""Update multipliers that work on every sample."""

from typing import Any

from amaranth import Module, Value

from ....design.formats import Formats


class NoSkipping:
    def __init__(self, formats: Formats) -> None:
        self.formats, self.bits = formats, formats.gain_lms.bits

    @property
    def shared(self) -> dict[str, Any]:
        """What every tap gets besides."""
        return {}

    def share(self, m: Module, update: dict[str, Value]) -> dict[str, Value]:
        """An array's `mu_e`, `adapt` and `leak` as its taps must get them, with `shared`."""
        return update
