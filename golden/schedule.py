"""Which kind of step a sample takes, how large it is, and whether it leaks."""

from ..design.structure import Structure

Control = dict[str, int]
"""One sample's code for each control that the core has."""


class Schedule:
    def __init__(self, structure: Structure) -> None:
        self._plan, self._alternates = structure.schedule, structure.update.proportionate
        self._age = self._phase = 0

    def is_lms_step(self, control: Control) -> bool:
        return bool(
            not self._alternates
            or control["revert_to_lms"]
            or self._age < control["warmup"]
            or (control["lms_period"] and self._phase == 0)
        )

    def mu(self, control: Control, lms_step: bool) -> int:
        gear = sum(self._age >= count for count in self._plan.gear_shifts)
        return control["mu_lms" if lms_step else "mu_ssslms"] >> gear

    def leak_turn(self) -> int:
        """One of the leak's `turns`, or 0 if this sample does not leak."""
        leak = self._plan.leak
        if leak is None or (self._age + 1) % leak.period:
            return 0
        number = (self._age + 1) // leak.period
        halvings = (number & -number).bit_length() - 1
        return max(leak.rounding_bits + 1 - halvings, 1)

    def advance(self, control: Control) -> None:
        """Count a sample that was not frozen."""
        if self._alternates and self._age >= control["warmup"]:
            self._phase = self._phase + 1 if self._phase + 1 < control["lms_period"] else 0
        self._age += 1
