"""Scenarios of the data on which a pipelined core could lose lock: tones and idle patterns."""

from itertools import product

import numpy as np

from ...design.structure import BackedOff
from ...signals.scenario import Read, Reset, Restart
from .script import Script


def tones(s: Script) -> None:
    """d is noise throughout, so that any wrong step shows in the weights."""
    rule, lines = s.structure.step, s.lines
    assert isinstance(rule, BackedOff)
    s.aligned, rise = False, 2**rule.average_bits
    # A sample's place in its turn, its input and its part.
    turn = s.every * lines.samples_per_symbol, lines.inputs, lines.parts

    def play(x: np.ndarray) -> None:
        count = len(x) * s.every
        d = s.any_size(s.sample, (count, lines.parts))
        s.send_rows(x, d, freeze=s.chance(0.2, count), revert_to_lms=s.chance(0.5, count))

    # Up through every threshold, and then down again under white x too faint to hold any.
    play(np.full((6 * rise + lines.delay, *turn), s.sample.min))
    s.add(Restart())
    fall = (len(rule.thresholds) + 1) * rule.hold + 2 * rise
    faint = max(rule.thresholds[0] << rule.dropped_bits >> 1, 1)
    play(s.rng.integers(-faint, faint + 1, (min(fall, s.scaled(8 * fall)), *turn)))

    # For each correlator alone, signs that mostly repeat or invert those of one lag before. They
    # start loud and pure, on what a reset has cleared, fade away, and rise through each level.
    watched = [*product([0], rule.lags), *product(rule.ages, rule.lags[:1])]
    cases = list(product(watched, range(lines.inputs), range(lines.parts), (0.03, 0.97)))
    fading, rising = (0, 0) if s.length == "quick" else (fall, 6 * rise)
    pure = 3 * rise if s.length == "quick" else 6 * rise
    swell = [*[1] * pure, *np.linspace(1, 0, fading) ** 4, *np.linspace(0.2, 1, rising)]
    for case in s.rng.permutation(len(cases))[: s.scaled(len(cases))]:
        (age, lag), channel, part, inverting = cases[case]
        sizes = np.pad(swell, (0, lines.delay + -(len(swell) + lines.delay) % lag), mode="edge")
        later = np.arange(len(sizes)) >= pure
        inverts = np.where(later, s.chance(inverting, len(sizes)), inverting > 1 / 2)
        flips = np.where(inverts, -1, 1).reshape(-1, lag)
        signs = (s.pick([-1, 1], lag) * flips.cumprod(axis=0)).ravel()
        x = s.rng.integers(-1, 1, (len(sizes), *turn))
        x[:, ~age, channel, part] = signs * sizes * s.sample.max * s.rng.uniform(1 - later / 10, 1)
        s.add(Reset())
        play(x)


def idle_link(s: Script) -> None:
    rule, parts = s.structure.idle, s.lines.parts
    assert rule
    s.aligned, late = False, -(-s.structure.lead // s.every)
    count = rule.period + rule.run + s.landing

    def play(d: np.ndarray, **controls: object) -> None:
        x = s.noise(len(d) * s.every)[0] >> 3
        s.send_rows(x, np.repeat(d, s.every, axis=0), **s.for_turns(controls))

    # Training symbols that repeat until one differs in a single bit, and then their complements.
    bits = s.rng.permutation(s.sample.bits * parts)
    for part, bit in (divmod(n, s.sample.bits) for n in bits[: s.scaled(len(bits))]):
        d = np.resize(s.uniform(s.sample, (rule.period, parts)), (count + s.landing, parts))
        d[count, part] ^= 1 << bit if bit < s.sample.bits - 1 else s.sample.min
        s.add(Restart())
        play(np.vstack([d, ~d, ~d[:1].repeat(late, axis=0)]), revert_to_lms=1)
    # Decisions that repeat, through a restart, whatever d is.
    for _ in range(2):
        s.add(Restart())
        s.send(np.ones(count + s.lines.taps), s.uniform(s.sample, count + s.lines.taps), train=0)
    # A reset ends an idle spell, and leaves zeros as the symbols before.
    for code in (-1, 0):
        play(
            np.full((count + late, parts), code),
            freeze=s.chance(0.1, count + late),
            revert_to_lms=1,
        )
        s.add(Read())
        s.add(Reset())
        s.load_all(s.weight.max >> 2)
    play(s.uniform(s.sample, (2 * s.landing + late, parts)))
