"""The architecture and lanes for a part and a rate, chosen together with the fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ...design import Design
from ...jobs.results import Advice
from ...signals.files import Recording
from ...synth.fpga.choose import for_part, for_rate
from ...synth.fpga.parts import Part
from .results import FitResult
from .study import fit_design

_KEYS = ("architecture", "lanes", "samples_per_clock")


@dataclass(frozen=True)
class Hardware:
    """What a core must run on. Of the keys `keep`, `lanes` fixes the architecture too, and so do
    several `samples_per_clock`."""

    part: Part | None
    rate_hz: float | None
    keep: Collection[str] = ()

    def shaped(self, design: Design) -> Design:
        fixes_beat, beat = "samples_per_clock" in self.keep, design.timing.samples_per_clock
        if "lanes" in self.keep or (fixes_beat and beat > 1):
            return design
        if "architecture" in self.keep and not design.build.array.registered:
            return design
        if self.rate_hz:
            chosen = for_rate(design, self.rate_hz, self.part)
        else:
            chosen = for_part(design, self.part) if self.part else design
        if "architecture" in self.keep and chosen.build.array.name != design.build.array.name:
            return design
        return chosen.replace(samples_per_clock=1) if fixes_beat else chosen

    def fitted(self, given: Design, recording: Recording) -> FitResult:
        """Fitted again if the fit changes the architecture, since steps follow the update delay."""
        keep = {*self.keep, *(_KEYS if self.rate_hz else ())}
        changes = []
        if self.rate_hz and not recording.rate and "sample_rate" not in keep:
            changes.append(
                Advice("sample_rate", "that is the --rate", {"sample_rate": self.rate_hz})
            )
        timed = given.replace(**changes[0].settings) if changes else given
        result = fit_design(self.shaped(timed), recording, keep)
        design = self.shaped(result.design)
        if design.timing.update_delay != result.design.timing.update_delay:
            result = fit_design(timed.replace(**_keys(design)), recording, {*keep, *_KEYS})
            stays = replace(self, keep={*self.keep, "architecture"})
            design = stays.shaped(result.design)
        changes += result.changes
        before = _keys(given) | {k: v for c in changes for k, v in c.settings.items() if k in _KEYS}
        if settings := {key: value for key, value in _keys(design).items() if before[key] != value}:
            changes.append(Advice("hardware", self._reason(design), settings))
        return replace(result, given=given, design=design, changes=tuple(changes))

    def _reason(self, design: Design) -> str:
        if not self.rate_hz:
            return f"the fastest core that fits the {self.part and self.part.name}"
        clock_mhz = self.rate_hz * design.timing.sample_period / 1e6
        rate = f"{self.rate_hz:,.0f} samples a second"
        return f"the smallest core that carries {rate}, on a clock of {clock_mhz:.3g} MHz"


def _keys(design: Design) -> dict[str, object]:
    return design.model_dump(include=set(_KEYS))
