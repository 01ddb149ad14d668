"""The part of a recording that fitting works on, and the level of the whole."""

from functools import cached_property

import numpy as np

from ...design import Design
from ...signals.files import Recording, recording_of
from ...signals.iq import Values, joined, joined_columns, split
from ...signals.level import LevelMeter, active_samples
from ..results import Level
from ..run.playback import Playback
from ..step_rules import step_behaviour

FEWEST_SAMPLES, MOST_SAMPLES = 256, 1 << 19
FINEST_BITS = 24


class Capture:
    """Values, as fine as the files have them. A long silence at the start is left out.

    Of the time in which x is active, the first three quarters are for fitting, and the last is
    held out. A core is `compared` with others on the later part of the first, once it has had
    time to settle.
    """

    def __init__(self, recording: Recording) -> None:
        self.has_d, self.samples_per_symbol = recording.has_d, recording.samples_per_symbol
        self.rate, self.fixed_bits = recording.rate, recording.codes
        self._whole = recording if recording.codes else recording.at_bits(FINEST_BITS)
        self._lsb = np.float64(2.0 ** (1 - self._whole.sample_bits))
        self._meters: dict[tuple[int, bool], LevelMeter] = {}
        known = recording.d_samples
        self.start = 0 if known <= MOST_SAMPLES else min(recording.onset(), known - MOST_SAMPLES)
        x, d = self._whole.excerpt(self.start, MOST_SAMPLES).read()
        self.all_x = joined_columns(x * self._lsb, recording.parts)
        """x goes on where an equaliser's symbols have ended."""
        self.samples = min(len(d), known - self.start)
        self.x = self.all_x[: self.samples]
        self.d = joined(d[: self.samples] * self._lsb)
        active = active_samples(self.x)
        settled, end = (int(active[int(share * len(active))]) for share in (0.4, 0.75))
        self.fitted, self.compared = slice(0, end), slice(settled, end)
        self.held_out = slice(end, self.samples)

    def playback(
        self, sample_bits: int, x: Values | None = None, d: Values | None = None
    ) -> Playback:
        """Of the capture, or of other signals like it. An equaliser trains throughout."""
        x, d = self.x if x is None else x, self.d if d is None else d
        recording = recording_of(x, d, sample_bits, self.rate, self.samples_per_symbol)
        return Playback(recording, self.samples, self.samples)

    def at_spacing(self, samples_per_symbol: int) -> "Capture":
        if samples_per_symbol == self.samples_per_symbol:
            return self
        return Capture(self._whole.at_spacing(samples_per_symbol))

    def with_d_from(self, start: int | None) -> "Capture":
        return Capture(self._whole.with_d_from(start))

    def first_input(self, design: Design) -> Values:
        """Sample by sample, however many a symbol has."""
        return self.x.reshape(-1, design.structure.lines.inputs)[:, 0]

    def fitting_rms(self, design: Design) -> float:
        return step_behaviour(design).fitting_rms(self._meter(design))

    def level(self, design: Design) -> Level:
        meter = self._meter(design)
        return Level(meter.mean, meter.loud, self.fitting_rms(design) if meter.mean else None)

    @cached_property
    def is_one_signal(self) -> bool:
        return any(np.array_equal(column, self.d) for column in self.x.T)

    def _meter(self, design: Design) -> LevelMeter:
        taps, centred = design.structure.lines.taps, design.structure.dc_shift is not None
        if (key := (taps, centred)) not in self._meters:
            self._meters[key] = meter = LevelMeter(taps)
            offset = split(self.x).mean(0) * centred
            for x, _ in self._whole.blocks():
                meter.add(x * self._lsb - offset)
        return self._meters[key]
