"""The keys that follow from the best fixed filter, before any core has been tried."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...design import Design
from ...signals import iq
from ...signals.metrics import energy
from ..delays import delay_keys, window_start
from ..results import Advice
from ..step_rules import step_behaviour
from . import diagnoses
from .analysis import Analysis
from .capture import FINEST_BITS, Capture

Settings = dict[str, Any]
WINDOW_KEYS = {"taps", "bulk_delay", "reference_delay"}

# Rounding may add this share to the error.
ROUNDING_SHARE = 0.1
# For the overshoot while it converges, and for a path that is louder another day.
_WEIGHT_HEADROOM = 1.5
# A recording this long gives the DC blocker ample time.
_SETTLING_SECONDS = 4


@dataclass(frozen=True)
class Change:
    topic: str
    reason: str
    settings: Settings = field(default_factory=dict)
    costs: bool = True
    """Whether it must earn its place. If not, it need only do no harm."""

    def leaving(self, keys: Collection[str]) -> "Change":
        return replace(self, settings={k: v for k, v in self.settings.items() if k not in keys})

    def without_settings(self) -> "Change":
        return Change(self.topic, f"{self.reason}, though it does no worse for that", costs=False)

    @property
    def advice(self) -> Advice:
        return Advice(self.topic, self.reason, self.settings)


def settings_of(changes: Iterable[Change]) -> Settings:
    return {key: value for change in changes for key, value in change.settings.items()}


def what_alters(given: Design, changes: list[Change]) -> list[Change]:
    """Each with only the keys that it alters, and that no later one sets."""
    own, final = given.model_dump(mode="json"), []
    for number, change in enumerate(changes):
        unaltered = [key for key, value in change.settings.items() if own[key] == value]
        final.append(change.leaving([*unaltered, *settings_of(changes[number + 1 :])]))
    return [change for change in final if change.settings]


def steps(design: Design, paced: Settings, keep: Collection[str]) -> Iterator[Change]:
    if free := {key: value for key, value in paced.items() if key not in keep}:
        yield Change("steps", step_behaviour(design).why_paced(free), free)


def guard_bits(bits: int) -> Change:
    reason = "adaptation stalls, since its updates round to zero"
    return Change("stall", reason, {"guard_bits": bits})


def sample_rate(capture: Capture, design: Design) -> Iterator[Change]:
    if capture.rate and capture.rate != design.sample_rate:
        reason = f"the signals are at {capture.rate:,} Hz"
        if capture.rate != design.rate:
            reason += f", and the design is for {design.rate:,.0f}"
        yield Change("sample_rate", reason, {"sample_rate": capture.rate}, costs=False)


def dc_block(analysis: Analysis) -> Iterator[Change]:
    if found := diagnoses.offsets(analysis):
        yield Change("offset", found, {"dc_block": True})
        design, samples = analysis.job.design, analysis.capture.samples
        rate = 10 ** math.floor(math.log10(max(samples / _SETTLING_SECONDS, 1)))
        if not design.sample_rate and not analysis.capture.rate and rate < design.rate:
            reason = (
                f"the files give no rate, and at {design.rate:,.0f} Hz the DC blocker would take "
                "most of them to remove the offset. Set the true rate, if you know it"
            )
            yield Change("sample_rate", reason, {"sample_rate": rate})


def window(analysis: Analysis, keep: Collection[str], *, smallest: bool) -> Iterator[Change]:
    """Move the taps and then, if that may not do, change their number."""
    design = analysis.job.design
    if analysis.own_window_suffices and not smallest:
        return
    needed, fixed_start = analysis.needed, not WINDOW_KEYS.isdisjoint({*keep} - {"taps"})
    if not fixed_start:
        moved = delay_keys(analysis.start_for(design.taps))
        yield Change("delay", analysis.job.misplaced(analysis), moved)
    room = 0 if fixed_start else max(needed.taps // 32, 2)
    taps = needed.end - window_start(design) if fixed_start else needed.taps + room
    taps = min(round_taps(taps + room), analysis.limits.most_taps)
    if "taps" not in keep and (taps > design.taps or (smallest and 0 < taps < design.taps)):
        yield resized(analysis, taps, keep)


def resized(analysis: Analysis, taps: int, keep: Collection[str]) -> Change:
    design, needed = analysis.job.design, analysis.needed
    moved = (
        {} if {"bulk_delay", "reference_delay"} & {*keep} else delay_keys(analysis.start_for(taps))
    )
    settings = {"taps": taps} | moved
    lags = f"delays of {needed.start:,} to {needed.end - 1:,} samples"
    if taps < design.taps:
        return Change("taps", f"only the {lags} matter", settings, costs=False)
    start = window_start(design)
    peak = needed.start + int(np.argmax(needed.energies))
    if not start <= peak < start + design.taps:
        return Change("delay", analysis.job.misplaced(analysis), settings)
    reason = f"the response's tail is longer than the {design.taps:,} taps: {lags} matter"
    return Change("tail", reason, settings)


def round_taps(taps: int) -> int:
    """Up to a number with at most four significant bits, which divides well among lanes."""
    grain = 1 << max(taps.bit_length() - 4, 0)
    return -(-taps // grain) * grain


def level(capture: Capture, design: Design) -> Iterator[Change]:
    fit = capture.fitting_rms(design)
    gap = 20 * math.log10(fit / design.input_rms)
    if abs(gap) > 0.5:
        side = "above" if gap > 0 else "below"
        reason = f"the level of x is {abs(gap):.0f} dB {side} input_rms = {design.input_rms:g}"
        yield Change("level", reason, {"input_rms": fit}, costs=False)


def words(analysis: Analysis, design: Design, keep: Collection[str]) -> Iterator[Change]:
    """Wide enough for the largest weight, and fine enough that rounding hides under the noise."""
    # At the very start, d may echo what x was before the capture began.
    rows = analysis.capture.compared
    left = (analysis.d - analysis.explained)[rows]
    rest = float(np.average(iq.squares(left - left.mean()), weights=analysis.trust[rows]))
    allowed = ROUNDING_SHARE * rest + analysis.floor
    if analysis.holds_wanted_signal:
        allowed = analysis.limits.tolerance * rest + analysis.floor
    weights = analysis.best.over(window_start(design), design.taps).weights
    if design.taps < analysis.best.taps:
        weights = analysis.needed.weights

    # d and y are each rounded, and x's rounding comes through the weights.
    yield from resolution(design, allowed / (2 + energy(weights)))
    peak, own_integer = iq.peak(weights), design.weight_int_bits
    integer = own_integer if "weight_int_bits" in keep else _integer_bits(peak)
    if "weight_int_bits" not in keep:
        yield from (replace(change, costs=False) for change in weight_range(design, peak))
    power = design.parts * design.taps * float(np.sum(np.var(analysis.x[rows], 0))) + 1e-30
    fraction = math.ceil(-math.log2(math.sqrt(3 * allowed / power)))
    if fraction > design.weight_bits - max(integer, own_integer):
        wider = {"weight_bits": min(max(integer + fraction, design.weight_bits), 32)}
        reason = f"the weights need {fraction} bits below the point, and reach only {peak:.2g}"
        yield Change("precision", reason, {"weight_int_bits": integer} | wider)


def resolution(design: Design, allowed: float) -> Iterator[Change]:
    """`allowed` is the power that rounding a sample may add to it."""
    lsb = math.sqrt(12 * allowed / design.parts)
    if (bits := min(1 + math.ceil(-math.log2(lsb)), FINEST_BITS)) > design.sample_bits:
        reason = f"rounding to {design.sample_bits} bits is louder than the signals' own noise"
        yield Change("resolution", reason, {"sample_bits": bits})


def weight_range(design: Design, peak: float) -> Iterator[Change]:
    if (integer := _integer_bits(peak)) > design.weight_int_bits:
        limit = 2 ** (design.weight_int_bits - 1)
        reason = f"the largest weight is {peak:.2g}, and the range ends at ±{limit}"
        yield Change("rail", reason, {"weight_int_bits": integer})


def _integer_bits(peak: float) -> int:
    return min(max(1 + math.ceil(math.log2(_WEIGHT_HEADROOM * peak + 1e-9)), 1), 8)
