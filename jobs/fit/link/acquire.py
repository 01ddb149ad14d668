"""With no d: a design that locks, and whose decisions can then stand in for the symbols."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....design import Design, valid
from ....signals import iq
from ....signals.agreement import MOST_SAMPLES_A_SYMBOL
from ....signals.iq import Values
from ....signals.spectral_lines import samples_a_symbol
from ...run.link_scores import slicer_of
from ...run.playback import NO_TRAINING
from ...step_rules import scale_steps
from ..capture import Capture
from ..proposals import Change, settings_of
from .arrival import find_arrival
from .best import BestReceiver
from .constellation import even_levels
from .trials import Trials

_LEVEL_COUNTS = (4, 2, 8)
_PACES = (1, 0.25)
_LEAST_EXPLAINED = 0.65


@dataclass(frozen=True, eq=False)
class Acquired:
    needs: list[Change]
    capture: Capture
    best: BestReceiver


def acquire(design: Design, capture: Capture, keep: Collection[str]) -> Acquired | None:
    for spacing in _spacings(design, capture, keep):
        trials = Trials(capture.at_spacing(spacing), NO_TRAINING)
        for pace, levels in product(_PACES, _constellations(design, keep)):
            needs = levels + spacing_change(design, spacing)
            if (tried := _likeliest(design, trials.capture, needs, pace)) and (
                best := _from_decisions(tried, trials)
            ):
                return Acquired(needs, trials.capture, best)
    return None


def spacing_change(design: Design, spacing: int) -> list[Change]:
    own = design.structure.lines
    if spacing == own.samples_per_symbol:
        return []
    settings = {"samples_per_symbol": spacing} | ({"taps": spacing} if own.taps < spacing else {})
    return [
        Change("rate", f"x has {spacing} sample{'s' * (spacing > 1)} for each symbol", settings)
    ]


def _spacings(design: Design, capture: Capture, keep: Collection[str]) -> list[int]:
    own, every = design.structure.lines.samples_per_symbol, range(1, MOST_SAMPLES_A_SYMBOL + 1)
    if "samples_per_symbol" in keep:
        return [own]
    seen = round(samples_a_symbol(capture.first_input(design)) or 0)
    return list(dict.fromkeys([seen, own] if seen in every else [own, *every]))


def _constellations(design: Design, keep: Collection[str]) -> Iterator[list[Change]]:
    yield []
    for count in () if "slicer_levels" in keep else _LEVEL_COUNTS:
        if count != len(slicer_of(design).levels):
            reason = f"the symbols in x have {count} levels on an axis"
            yield [Change("slicer_levels", reason, {"slicer_levels": even_levels(count)})]


def _likeliest(design: Design, capture: Capture, needs: list[Change], pace: float) -> Design | None:
    """With all that makes lock likelier, whether or not the fit may keep it."""
    helps = {"input_rms": capture.fitting_rms(design), "carrier": design.structure.parts == 2}
    helps |= {"sample_bits": max(design.sample_bits, 16), "weight_int_bits": 8, "weight_bits": 24}
    return valid(lambda: scale_steps(design.replace(**settings_of(needs), **helps), pace))


def _from_decisions(design: Design, trials: Trials) -> BestReceiver | None:
    """A core may lock on some of its levels, or on every second symbol: that does not count."""
    capture, outputs = trials.capture, trials.outputs(design)
    if not outputs.locked[capture.held_out].all():
        return None
    start = int(np.flatnonzero(outputs.locked == 0).max(initial=0))
    decided: Values = outputs.decision[start:]
    shares = [np.mean(decided == level) for level in slicer_of(design).levels]
    symbols, x = iq.joined(decided * design.formats.sample.lsb), capture.x[start:]
    if min(shares) < 0.25 / len(shares) or not (arrival := find_arrival(x, symbols)):
        return None
    best = BestReceiver(x, symbols, arrival, design.structure.lines)
    return best if best.explained_share > _LEAST_EXPLAINED else None
