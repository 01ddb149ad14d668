"""Scenarios of what comes between samples: loads, reads, restarts, resets and stalls."""

import numpy as np

from ...signals.scenario import Event, Load, Read, Reset, Restart
from .script import Script

# Of a long pass, the clocks at each end are all different, and those between are all alike.
_FIRST_CLOCKS, _LAST_CLOCKS = 10, 24
# cocotbext-axi runs Python on every clock.
_FRAME_CLOCKS = 2000


def weight_access(s: Script) -> None:
    taps = s.weights
    s.add(Read())
    codes = s.uniform(s.weight, taps)
    for pattern in (codes, ~codes):
        for address, code in enumerate(pattern.tolist()):
            s.add(Load(address, code, after=1 if address else None))
        s.add(Read(after=1))
    spare = tuple(range(taps, max(2, 1 << (taps - 1).bit_length())))[:64]
    for address in spare:
        s.add(Load(address, -1, after=1))
    s.add(Read((*spare, *range(taps))))

    # Small enough that y shows every one of them.
    s.load_all(codes >> (s.weight.integer_bits + taps.bit_length() // 2))
    s.send_noise(s.lines.taps + 4, freeze=1)
    # A read that comes with a sample, or just after, must wait for an update too large to miss.
    for after in range(3):
        s.add(Restart())
        loud = np.full(s.landing, s.sample.max // 2)
        s.send(loud, loud, revert_to_lms=1)
        s.add(Read((0,), after=after))

    response = s.sparse()
    for after in _phases(s, s.design.timing.latency + 8):
        s.send(*s.echo(3, response))
        s.read_some(after)
        s.send(*s.echo(2, response))
        s.add(_load(s, after))
        s.send(*s.echo(s.landing, response))


def restart(s: Script) -> None:
    response = s.sparse()
    for after in [None, *_phases(s, s.design.timing.latency + 8)]:
        s.send(*s.echo(s.landing + 2, response))
        s.send_noise(2, **s.steps(2))
        s.add(Restart(after=after))
        if s.rng.random() < 0.5:
            s.read_some(after=1)
        s.check_flags()
    # A restart that comes with a sample, or just after, must wait for an update too large to miss.
    for after in range(3):
        loud = np.full(s.landing, s.sample.max // 2)
        s.send(loud, loud, revert_to_lms=1)
        s.add(Restart(after=after))
        s.add(Read((0,)))
    s.add(Restart())
    s.add(Restart(after=1))
    s.add(Read())
    s.send(*s.echo(s.landing + 4, response))


def reset_phases(s: Script) -> None:
    s.aligned = False
    timing = s.design.timing
    _fill(s)
    s.add(Reset())
    s.add(Read())
    _fill(s)

    def interrupt(event: Event | None, clocks: int) -> None:
        for after in _phases(s, clocks):
            s.send_noise(s.landing + 2, **s.steps(s.landing + 2))
            if event:
                s.add(event)
            s.add(Reset(after=after))
            if s.rng.random() < 0.5:
                s.check_flags()
            s.send_noise(s.landing + 1)
            s.read_some()

    interrupt(None, max(timing.clocks_per_sample, timing.latency + 6))
    interrupt(Reset(after=1), timing.reset_clocks + 1)
    interrupt(Restart(), timing.reset_clocks + 1)
    if s.weight_access:
        interrupt(_load(s, None), 8)
        interrupt(Read((0,)), 8)
    # A reset while a strobe still waits for its samples, with their results left untaken.
    for event in (Restart(after=0), _load(s, 0), Read((0,), after=0)) * s.scaled(2):
        s.send_noise(s.landing + 2)
        s.add(event)
        s.add(Reset(after=int(s.rng.integers(1, timing.latency + 2))))
    for _ in range(s.scaled(12)):
        s.send_noise(1)
        s.add(Restart(after=1))
        s.add(Reset(after=timing.latency))
    # A refusal that is on its way to the flags must not outlast the reset.
    quiet = max(1, s.sample.max >> (s.weight.integer_bits + 2))
    for after in range(s.scaled(4)):
        s.add(Load(0, s.weight.max))
        s.send(np.full(s.landing + 6, quiet), s.sample.max, revert_to_lms=1)
        s.add(Reset(after=after + 1))
        s.check_flags()
    s.send_noise(s.landing + 4)


def power_up(s: Script) -> None:
    s.aligned, s.power_up = False, True
    # Traffic comes first: a read would give stray values a few clocks more in which to drain.
    _fill(s)


def random_events(s: Script) -> None:
    s.aligned = s.structure.lead > 40
    response, timing = s.sparse(), s.design.timing
    for _ in range(s.scaled(80)):
        count = int(s.rng.integers(1, s.landing + 12))
        controls = {
            "revert_to_lms": s.chance(0.3, count),
            "freeze": s.chance(0.2, count),
            "train": s.chance(0.7, count),
            "warmup": s.rng.integers(0, 20, count),
            "lms_period": s.rng.integers(0, 5, count),
        }
        if s.rng.random() < 0.3:
            s.send_noise(count, **controls, **s.steps(count))
        else:
            s.send(*s.echo(count, response), **controls)
        if (beats := s.every // s.per_beat) > 1:  # the events then fall anywhere in a turn
            s.send_rows(*s.noise(int(s.rng.integers(1, beats + 1)) * s.per_beat))
        for _ in range(s.rng.integers(1, 3)):
            after = s.pick([None, 0, 0, 1, int(s.rng.integers(timing.latency + 8))])
            kind = s.rng.random()
            if kind < 0.35:
                s.add(Read((s.address(),), after=after))
            elif kind < 0.7:
                s.add(_load(s, after))
            elif kind < 0.8:
                s.check_flags()
            elif kind < 0.93 or s.aligned:
                s.add(Restart(after=after))
            else:
                s.add(Reset(after=after))


def frames(s: Script) -> None:
    """Loads, then frames of several lengths at the design's own settings."""
    s.aligned = False
    response = s.sparse()
    for _ in range(4):
        s.add(_load(s, None))
    clocks = s.design.timing.clocks_per_sample * s.every // s.design.timing.samples_per_clock
    count = min(s.scaled(300), s.scaled(_FRAME_CLOCKS) // clocks) + 6
    x, d = s.echo(count, response)
    ends = np.unique([1, *s.rng.integers(2, count, 5)])
    for x_part, d_part in zip(np.split(x, ends), np.split(d, ends), strict=True):
        s.send(x_part, d_part, train=None)


def _fill(s: Script) -> None:
    """Enough samples to pass through every delay and every tap."""
    count = s.structure.lead + s.lines.taps + s.landing + 4
    s.send_noise(count, train=s.chance(0.8, count))


def _load(s: Script, after: int | None) -> Load:
    return Load(s.address(), int(s.any_size(s.weight, None)) >> 1, after=after)


def _phases(s: Script, clocks: int) -> list[int]:
    """Clock counts from 0 to `clocks`: all, or of many those at each end and a few between."""
    every = np.arange(clocks + 1)
    if s.length == "quick":
        return [0, *sorted(s.pick(every[1:], 2).tolist())]
    if s.length == "long" and clocks <= 128:
        return every.tolist()
    between = [clocks // 2, *s.pick(every, s.scaled(2))]
    return np.unique([*every[:_FIRST_CLOCKS], *between, *every[-_LAST_CLOCKS:]]).tolist()
