"""Endless stimulus for a soak: long episodes of changing signals, with no reset between them."""

from collections.abc import Iterator

import numpy as np
from scipy.signal import lfilter

from ...design import Design
from ...signals import stimuli
from ...signals.scenario import ClearFlags, Controls, Event, Load, Read, Restart, Samples
from ...sim.scenarios.script import Script, widened

_LONGEST_EPISODE = 1 << 17


def soak_events(design: Design, samples: int, seed: int) -> Iterator[Event]:
    s = Script(design, "soak", seed, "normal")
    per_beat = design.timing.samples_per_clock
    left = -(-samples // per_beat)
    while left:
        count = min(
            left, int(s.rng.integers(1, min(_LONGEST_EPISODE, samples // 16) // per_beat + 2))
        )
        yield _episode(s, count * per_beat)
        left -= count
        yield ClearFlags()
        if s.weight_access:
            yield Read()
            if s.rng.random() < 0.3:
                yield Load(s.address(), int(s.uniform(s.weight, None)))
        if s.rng.random() < 0.05:
            yield Restart()


def _episode(s: Script, count: int) -> Samples:
    """Mostly a new channel to learn, at some level; at times noise, or steps that diverge."""
    kind = s.rng.random()
    x = s.uniform(s.sample, (count, s.lines.inputs)) >> s.pick([0, 1, 1, 2, 2, 4])
    if kind < 0.15:
        d = s.uniform(s.sample, count)
    else:
        # A recursive channel fills every tap, for the cost of a few.
        poles = [1, *s.rng.uniform(-0.45, 0.45, 2)]
        echo = lfilter(s.rng.uniform(-0.5, 0.5, 3), poles, x.mean(axis=1) * s.sample.lsb)
        delay = s.lines.delay - s.structure.error.delay + int(s.rng.integers(s.lines.taps))
        d = stimuli.to_codes(np.roll(echo, delay), s.sample) ^ s.rng.integers(0, 4, count, np.int8)
    x, d = widened(s.rng, s.lines, x, d)
    if 0.1 < kind < 0.75:
        return Samples(x, d, Controls(train=int(kind < 0.6)))
    steps = {name: int(code[0]) for name, code in s.steps(1).items()} if kind < 0.85 else {}
    pins = s.rng.integers(0, 256, count, np.uint8)
    controls = Controls(pins & 3 == 0, pins & 28 == 0, pins & 96 != 0, **steps)
    return Samples(x, d, controls)
