"""The scenario that runs to each count in a design, and the counts that are too far for a run."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...design import Design
from ...signals import channels, stimuli
from ...signals.scenario import Load, Read, Restart
from .script import Script

# How many samples `counters` may take, unless it is given a reach of its own.
COUNTER_REACH = {"quick": 300, "normal": 20_000, "long": 300_000}
# The stimulus repeats after this prime number of samples, so that memory stays flat.
_CYCLE = 16_381
_FIRST_LMS_STEPS, _GEARED_STEPS = 16, 48
# The longest of 8 bits, and one that a counter which takes its codes out of order would end early.
_LONG_PERIODS = (255, 155)


@dataclass(frozen=True)
class Count:
    key: str
    value: int
    samples: int
    """The adapting samples after a reset, up to the one on which it acts."""

    def __str__(self) -> str:
        return f"{self.key} = {self.value}"


def counts(design: Design) -> list[Count]:
    """The delays are not here, since every scenario fills them."""
    schedule = design.structure.schedule
    found = [Count("gear_shifts", shift, shift) for shift in schedule.gear_shifts]
    if leak := schedule.leak:
        found.append(Count("leak_period", leak.period, leak.period))
    if design.structure.update.proportionate:
        warmup, period = schedule.warmup, schedule.lms_period
        found += [Count("warmup", warmup, warmup)] * bool(warmup)
        found += [Count("lms_period", period, warmup + period)] * bool(period)
    return found


def not_reached(design: Design, reach: int) -> tuple[str, ...]:
    updates = reach // design.structure.schedule.update_every
    return tuple(str(count) for count in counts(design) if count.samples > updates)


def counters(s: Script) -> None:
    """Past every count at the design's own settings, and then to the top of the counters."""
    s.aligned = False
    stream = _Stream(s)
    stream.send(s.structure.lead, freeze=1)
    _own_counts(s, stream)
    s.add(Restart())
    _counter_tops(s, stream)


class _Stream:
    """An endless echo in which each step shows: neither x nor the error is ever small."""

    def __init__(self, s: Script) -> None:
        design, response = s.design, s.sparse()
        strongest = int(np.abs(response).argmax())
        self.strongest_tap = strongest * s.lines.parts
        self.strongest_code = s.weight.code(response[strongest] / 2)
        level = min(max(design.steps.input_rms, 4 * s.sample.lsb), 0.5)
        x = s.pick([-level, level], (_CYCLE, s.lines.inputs))
        x *= s.rng.uniform(0.8, 1.2, x.shape)
        # A μ·e that clips is the same in every gear.
        formats, steps = design.formats, design.steps
        gains = (formats.gain_lms, steps.mu_lms), (formats.gain_ssslms, steps.mu_ssslms)
        clips = min(gain.max * gain.lsb / step for gain, step in gains)
        error = s.pick([-1, 1], _CYCLE) * min(level / 2, clips / 2)
        # Each gear halves the step, so the samples on each side of a shift are louder by as much.
        line, tap = divmod(strongest, s.lines.taps)
        for gear, shift in enumerate(s.structure.schedule.gear_shifts):
            at = s.structure.lead + shift - np.arange(2)
            x[(at - tap) % _CYCLE, line] = min(level * 2**gear, 1)
            error[at % _CYCLE] = -min(level * 2 ** (gear / 2), clips / 2 * 2**gear, 1)
        d = channels.through(x, response) / 2 + error
        self._x = np.roll(stimuli.to_codes(x, s.sample), -s.lines.delay, 0).astype(np.int64)
        self._d = np.roll(stimuli.to_codes(d, s.sample), -s.structure.error.delay).astype(np.int64)
        self._script, self._sent = s, 0

    def send(self, count: int, **controls: int | np.ndarray) -> None:
        done = 0
        while done < count:
            start = self._sent % _CYCLE
            size = min(count - done, _CYCLE - start)
            part = {
                name: codes[done : done + size] if isinstance(codes, np.ndarray) else codes
                for name, codes in controls.items()
            }
            self._script.send(self._x[start : start + size], self._d[start : start + size], **part)
            done, self._sent = done + size, self._sent + size


def _own_counts(s: Script, stream: _Stream) -> None:
    design, reach = s.design, (s.reach or COUNTER_REACH[s.length]) // s.every
    schedule = s.structure.schedule
    leaks = []
    if rule := schedule.leak:
        # Each bit that rounds a leak has its first turn at a power of two.
        doublings = max(rule.rounding_bits, 1) if s.length == "long" else 1
        leaks = [rule.period << doubling for doubling in range(doublings + 1)]
    marks = [n for n in (*leaks, *(count.samples for count in counts(design))) if n <= reach]
    # The smallest leak moves only the largest weights.
    loads = {leak + s.landing: stream.strongest_code for leak in leaks}
    loads |= {leak - 1: s.weight.max * 7 // 8 for leak in leaks}
    # A weight is read after each sample around a count: a leak that comes late leaves no trace.
    stops = {max(0, mark + offset) for mark in marks for offset in range(-1, s.landing + 1)}
    stops |= {0, _FIRST_LMS_STEPS, max(marks, default=0) + s.landing + 16}
    # Each gear has its own way from every bit of the steps.
    geared = {shift + s.landing for shift in schedule.gear_shifts if shift <= reach}
    stops |= {start + _GEARED_STEPS for start in geared}
    # With no LMS step of its own, a design's weights would never leave zero.
    stuck = not (schedule.warmup or schedule.lms_period)
    for start, stop in pairwise(sorted(stops)):
        if start in loads:
            s.add(Load(stream.strongest_tap, loads[start]))
        steps = s.steps(stop - start) if start in geared else {}
        stream.send(stop - start, revert_to_lms=int(stuck and stop <= _FIRST_LMS_STEPS), **steps)
        s.add(Read((stream.strongest_tap,)))
    s.add(Read())


def _counter_tops(s: Script, stream: _Stream) -> None:
    """Long periods; a long run also goes past the age's top."""
    top, periods = 2**s.design.steps.warmup_bits, np.repeat(_LONG_PERIODS, _LONG_PERIODS)
    far = s.length == "long" and top * s.every <= COUNTER_REACH["long"]
    count = (top if far else len(periods)) + s.landing + 16
    age = np.arange(count)
    ahead = np.clip(age + s.rng.integers(-1, 2, count), 0, top - 1)
    own = s.structure.schedule.lms_period
    stream.send(
        count,
        warmup=np.where(s.chance(0.2, count) & (age > 2 * len(periods)), ahead, 0),
        lms_period=np.pad(periods, (0, count - len(periods)), constant_values=own),
    )
