"""The keys that follow from the best fixed receiver, before any core has been tried."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from ....design import Design
from ....design.feedback import MOST_FEEDBACK_TAPS
from ....signals.metrics import energy
from ...delays import delay_keys, window_start
from ...run.link_scores import slicer_of, symbol_power
from .. import proposals
from ..capture import Capture
from ..proposals import Change
from .best import BestReceiver, Window
from .trials import FLOOR

_TAPS = (2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128)
_FEEDBACK = (0, 1, 2, 4, 8, 12, 16, 24, MOST_FEEDBACK_TAPS)
_TOLERANCE = 1.1
"""The factor by which a smaller receiver may raise the error."""
# A feedback tap has no multiplier.
_FEEDBACK_COST = 0.5
# In standard deviations of the error, from a level to a threshold: about one error in a million.
_OPEN_EYE = 4.8
_WORTH_GROWING = 1.6
"""The factor by which a larger receiver must lower the error."""
_NOTABLE_OFFSET = 0.03


class Sizes:
    """The windows that a design may have."""

    def __init__(
        self, design: Design, best: BestReceiver, keep: Collection[str], trains: bool
    ) -> None:
        self.design, self.best, self.trains, self._keep = design, best, trains, keep
        lines, feedback = design.structure.lines, design.structure.feedback
        self.own = self.window(lines.taps, feedback.taps if feedback else 0, moved=False)
        fitting = [taps for taps in _TAPS if lines.samples_per_symbol <= taps <= best.reach]
        self._taps = [lines.taps] if "taps" in keep or not fitting else fitting

    def window(self, taps: int, feedback: int, moved: bool = True) -> Window:
        structure = self.design.structure
        if not self.trains:
            # A blind start keeps the main cursor where its first weights have it.
            spike = int(np.abs(structure.forward_weights).argmax()) // structure.parts
            return self.best.around(
                taps, feedback, spike % structure.lines.taps / structure.lines.taps
            )
        if moved and {"bulk_delay", "reference_delay"}.isdisjoint(self._keep):
            return self.best.placed(taps, feedback)
        return Window(taps, feedback, -window_start(self.design))

    def least_error(self, feedback: int) -> float:
        return self.best.error(self.window(self._taps[-1], feedback)) + FLOOR

    @property
    def feedback_options(self) -> tuple[int, ...]:
        """A linear core is given feedback only if its eye is not open, and that would open it."""
        if "feedback_taps" in self._keep:
            return (self.own.feedback,)
        if self.own.feedback:
            return _FEEDBACK[1:]
        linear = self.least_error(0)
        helps = linear > max(
            open_eye(self.design), _WORTH_GROWING * self.least_error(_FEEDBACK[-1])
        )
        return _FEEDBACK if helps else (0,)

    def smallest(self) -> Window:
        options = self.feedback_options
        own, least = self.own, self.least_error(options[-1])
        sizes = [(taps, feedback) for taps in self._taps for feedback in options]
        most = _TOLERANCE**2 * least
        if (at_own := self.best.error(self.window(own.taps, own.feedback)) + FLOOR) < (
            _WORTH_GROWING * least
        ):
            sizes = [(n, back) for n, back in sizes if n <= own.taps and back <= own.feedback]
            sizes, most = [*sizes, (own.taps, own.feedback)], _TOLERANCE * at_own
        sizes.sort(key=lambda size: size[0] * self.design.inputs + _FEEDBACK_COST * size[1])
        windows = (self.window(*size) for size in sizes)
        return next(window for window in windows if self.best.error(window) + FLOOR <= most)


def open_eye(design: Design, deviations: float = _OPEN_EYE) -> float:
    """The EVM, as a power, at which a threshold is so many deviations from its levels."""
    half_spacing = np.diff(sorted(slicer_of(design).symbols)).min() / 2
    return float(design.structure.parts * (half_spacing / deviations) ** 2 / symbol_power(design))


def in_words(offset: float, rate: int | None) -> str:
    hertz = f" ({float(f'{offset * rate:.3g}'):+,.9g} Hz)" if rate else ""
    return f"{offset:+.3g} cycles a symbol{hertz}"


def offset_of_x(capture: Capture) -> str | None:
    mean = np.abs(capture.x.mean(0)).max()
    # The symbols themselves may not average to zero.
    least = max(_NOTABLE_OFFSET, 5 / math.sqrt(capture.samples)) * capture.x.std()
    is_own = capture.has_d and abs(capture.d.mean()) > _NOTABLE_OFFSET * capture.d.std()
    return (
        f"x sits on an offset of {mean:.2g} of full scale" if mean > least and not is_own else None
    )


def proposed(sizes: Sizes, capture: Capture, *, smallest: bool) -> Iterator[Change]:
    design, best = sizes.design, sizes.best
    yield from proposals.level(capture, design)
    if best.turns and not design.structure.carrier:
        off = f"is off by {in_words(best.offset, capture.rate)}"
        reason = f"the carrier {off if best.offset else 'wanders in phase'}"
        yield Change("carrier", reason, {"carrier": True})
    if offset := offset_of_x(capture):
        yield Change("offset", offset, {"dc_block": True})
    window = own = sizes.window(sizes.own.taps, sizes.own.feedback)
    # Given weights belong to their taps.
    if not design.structure.given_weights:
        if best.error(sizes.own) > 1.05 * best.error(own) + FLOOR:
            lag = f"x {'lags' if best.lag >= 0 else 'leads'} d by {abs(best.lag):,} symbol(s)"
            reason = f"{lag}, and the taps do better at another delay"
            yield Change("delay", reason, delay_keys(-own.delay))
        window = sizes.smallest()
        yield from _resized(sizes, window, smallest)
    yield from _words(design, best, window)


def _resized(sizes: Sizes, window: Window, smallest: bool) -> Iterator[Change]:
    own = sizes.own
    grows = window.taps > own.taps or window.feedback > own.feedback
    if not (grows or smallest):
        return
    settings = {"taps": window.taps, "feedback_taps": window.feedback}
    size = f"{window.taps} taps" + f" and {window.feedback} of feedback" * bool(window.feedback)
    reason = f"{size} come near the best fixed receiver"
    if window.feedback and not own.feedback:
        reason = f"no linear equaliser opens this eye well, and {reason}"
    settings |= delay_keys(-window.delay) if sizes.trains else {}
    yield Change("taps", reason, settings, costs=grows)


def _words(design: Design, best: BestReceiver, window: Window) -> Iterator[Change]:
    weights = best.weights(window)
    if not len(weights):
        return
    yield from proposals.weight_range(design, float(np.abs(weights).max()))
    allowed = proposals.ROUNDING_SHARE * (best.error(window) + FLOOR) * symbol_power(design)
    yield from proposals.resolution(design, allowed / (1 + energy(weights)))
