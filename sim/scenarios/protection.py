"""Scenarios for a protected core: talkers, the uncertainty's range and the regressors' limits."""

import math

import numpy as np

from ...design.structure import Kalman
from ...signals.scenario import Load, Read, Reset, Restart
from .conversation import conversation
from .script import Script

LONGEST_AVERAGE_BITS = 13
"""With longer averages than these, `uncertainty` ends before that reaches its most."""
LONGEST_YOUTH = 2**17
_MOST_LOADED_TAPS = 64


def double_talk(s: Script) -> None:
    count = {"quick": 2000, "normal": 6000, "long": 60_000}[s.length]
    x, d = conversation(s.rng, s.design, count)
    for part in np.array_split(np.arange(count), 40):
        s.send(x[part], d[part], freeze=s.chance(0.01, len(part)))
        s.read_some(after=int(s.rng.integers(4)))
    # Events while the step is held down.
    for event in (Load(0, 1, after=0), Restart(after=0)):
        s.send_noise(s.landing + 2, mu_lms=s.mu.max, mu_ssslms=s.mu.max)
        s.add(event)
        s.add(Read())
        s.send_noise(8)


def uncertainty(s: Script) -> None:
    rule, largest = s.structure.step, {"mu_lms": s.mu.max, "mu_ssslms": s.mu.max}
    assert isinstance(rule, Kalman)

    def either_way(size: int, count: int) -> np.ndarray:
        return s.pick([-size, size], count)

    # A low-pitched x keeps the uncertainty at a floor until its youth is over.
    count = min(rule.youth, s.scaled(4000) if s.length == "quick" else LONGEST_YOUTH) + 100
    s.send(np.resize(np.repeat(either_way(s.sample.max // 2, 500), 16), count), 0, **largest)
    s.add(Restart())

    # A loud x with no echo leaves the filter sure of no weights at all. Then an echo appears.
    s.send(either_way(s.sample.max // 2, 200 + s.lines.total_taps // 2), 0, **largest)
    x = either_way(s.sample.max // 2, s.scaled(200))
    s.send(x, x // 2, revert_to_lms=s.chance(0.5, len(x)))

    # Weights whose sizes add up to a single bit are not none.
    coefficient, guard = s.structure.formats.coefficient, s.structure.formats.guard_bits
    half = 1 << coefficient.bits - 2
    most = min(s.lines.total_taps, _MOST_LOADED_TAPS) * half
    for bit in s.rng.permutation(most.bit_length())[: s.scaled(32) * s.weight_access].tolist():
        s.add(Restart())
        s.send(either_way(s.sample.max // 2, 4), 0, **largest)
        for tap in range(max((1 << bit) // half, 1)):
            s.load(tap, min(1 << bit, half) << guard)
        s.send(either_way(s.sample.max // 2, 1), s.sample.max, **largest)

    # The low bits of the averages count only while those are still small.
    for _ in range(s.scaled(24)):
        s.add(Restart())
        x = either_way(max(s.sample.max >> int(s.rng.integers(s.sample.bits - 3)), 1), 8)
        s.send(x, s.rng.integers(-4, 4, len(x)), **largest)

    # An echo that is beyond the weights' range stays related to y, whatever the filter does.
    s.add(Restart())
    s.send(np.zeros(s.lines.taps), 0, freeze=1)
    faint = min(4 * rule.least_peak, s.sample.max)
    count = (
        s.scaled(50) if s.length == "quick" else 2 << min(rule.average_bits, LONGEST_AVERAGE_BITS)
    )
    signs = np.where(np.arange(count) % 2, 1, -1)
    s.send(signs * faint, signs * s.sample.max, revert_to_lms=1, **largest)
    s.read_some()
    x = either_way(faint, s.scaled(100))
    s.send(x, -x * (s.sample.max // faint))


def regressors(s: Script) -> None:
    """The scale of the regressors follows the sample before, so a sudden change upsets it."""
    rule, formats = s.structure.step, s.structure.formats
    assert isinstance(rule, Kalman)
    s.aligned, largest = False, {"mu_lms": s.mu.max, "mu_ssslms": s.mu.max}

    # They are at their smallest as a loud sample leaves the line, with only faint ones behind it.
    for _ in range(s.scaled(4)):
        s.add(Reset())
        x = s.pick([-4, -3, 3, 4], s.lines.taps + s.lines.delay + 4) * rule.least_peak
        x[0] = s.sample.max >> s.rng.integers(min(6, s.sample.bits))
        s.send_in_order(x, 1, **largest)
        s.add(Read())

    # After silence, a weight and a sample put one just past each single bit, and at the last half.
    bits = formats.regressor_lms.bits
    scale = 2.0 ** (formats.regressor_lms.fraction + 1 - rule.least_epsilon)
    widest = round(math.log2(scale)) + formats.product.bits
    halves = [2**bits - 1, *(2**bit + 2 ** (bits - 1) for bit in range(bits, widest))]
    cases = [
        (sign, found)
        for size in halves * s.weight_access
        for sign in (-1, 1)
        if (found := _factors(s, size / scale, 2**rule.least_epsilon))
    ]
    for case in s.rng.permutation(len(cases))[: s.scaled(len(cases))]:
        sign, (coefficient, half_of_x) = cases[case]
        x = np.pad([2 * sign * half_of_x], (0, s.lines.delay))
        s.add(Reset())
        s.send_rows(np.outer(x[:-1], np.ones(s.lines.columns, int)), 0 * x[:-1], freeze=1)
        s.load(0, coefficient << formats.guard_bits)
        s.send_rows([x[-1]] * s.lines.columns, [1], warmup=0, lms_period=0, **largest)
        s.read_some()


def _factors(s: Script, wanted: float, epsilon: int) -> tuple[int, int] | None:
    """The coefficient and the sample for which (w + ε)·x comes nearest, if it is within range."""
    added = epsilon * (not s.structure.update.vanishes_at_zero)
    xs = np.arange(1, min(s.sample.max // 2, 2**15) + 1)
    coefficients = np.round(wanted / xs).astype(np.int64) - added
    fits = (coefficients > 0) & (coefficients <= s.structure.formats.coefficient.max)
    best = np.where(fits, np.abs((coefficients + added) * xs - wanted), np.inf).argmin()
    return (int(coefficients[best]), int(xs[best])) if fits[best] else None
