"""Scenarios of the filter at work: channels, modes, steps and the optional blocks."""

from itertools import pairwise

import numpy as np

from ...design.structure import Sliced
from ...signals import channels, stimuli
from ...signals.scenario import Read, Restart
from .script import Script


def sparse_channel(s: Script) -> None:
    count = s.scaled(1000) + s.lines.taps
    (x, d), half = s.whole_echo(count, s.sparse()), count // 2 * s.every
    s.send_rows(x[:half], d[:half])
    s.add(Read())
    s.send_rows(x[half:], d[half:])


def dispersive_channel(s: Script) -> None:
    s.send_rows(*s.whole_echo(s.scaled(1000), channels.dispersive(s.rng, s.lines.total_taps)))


def zero_crossing(s: Script) -> None:
    response = channels.dispersive(s.rng, s.lines.total_taps)
    s.load_all(s.pick([-2, -1, 0, 1], s.lines.total_taps))
    for sign in (1, -1, 1, -1):
        count = s.scaled(50) + 2 * s.landing
        s.send(*s.echo(count, sign * response), revert_to_lms=s.chance(0.3, count))
        s.read_some()


def mode_switches(s: Script) -> None:
    response, steps = s.sparse(), s.design.steps
    widths = {"warmup": steps.warmup_bits, "lms_period": steps.lms_period_bits}
    count = s.scaled(100)
    s.send(*s.echo(count, response), revert_to_lms=s.chance(0.5, count), warmup=0, lms_period=0)
    for warmup, period in ((1, 1), (2, 3), (7, 0), (16, 5)):
        s.add(Restart())
        count = warmup + s.scaled(16) + s.landing
        s.send(*s.echo(count, response), warmup=warmup, lms_period=period)
    # Each bit of both ports alone, then the ports changing under a running schedule.
    for name in ("warmup", "lms_period"):
        bits = np.repeat(1 << np.arange(widths[name]), 3)
        s.send(*s.echo(len(bits), response), **{"warmup": 0, "lms_period": 0, name: bits})
    # A period of 1 sends the count back to zero, so each of these periods starts with an LMS step.
    periods = np.ravel([(1, 1 << bit) for bit in range(widths["lms_period"])])
    s.send(*s.echo(len(periods), -response), warmup=0, lms_period=periods)
    s.send_noise(s.landing + 2, freeze=1)
    s.add(Restart())
    count = s.scaled(200)
    s.send(
        *s.echo(count, response),
        revert_to_lms=s.chance(0.1, count),
        freeze=s.chance(0.1, count),
        warmup=s.rng.integers(0, count // 2 + 1, count),
        lms_period=s.runs(s.rng.integers(0, 10, 20), count),
    )


def step_sizes(s: Script) -> None:
    response, port = s.sparse(), s.mu
    codes = np.array([0, *(1 << np.arange(port.bits)), port.max])
    s.send(*s.echo(s.scaled(50), response))
    for revert in (1, 0):
        steps = {"mu_lms": codes, "mu_ssslms": codes[::-1], "warmup": 0, "lms_period": 0}
        s.send(*s.echo(len(codes), response), revert_to_lms=revert, **steps)
    for gain in (1, 1 / 8):
        s.add(Restart())
        count = s.scaled(120)
        s.send(*s.echo(count, response, gain), **s.steps(count))


def freeze(s: Script) -> None:
    response = s.sparse()
    s.send(*s.echo(s.scaled(60), response))
    # The updates in flight land during the frozen samples; after that nothing may move.
    s.send_noise(s.landing, freeze=1)
    s.add(Read())
    s.send_noise(s.scaled(40), freeze=1)
    s.add(Read())
    count = s.scaled(150)
    s.send(*s.echo(count, response), freeze=s.chance(0.5, count))


def silence(s: Script) -> None:
    response, quiet = s.sparse(), np.zeros(s.scaled(20))
    s.send(quiet, 0)
    s.send(*s.echo(s.scaled(60), response))
    s.send(np.zeros(s.lines.taps + len(quiet)), 0)
    s.send(quiet, s.uniform(s.sample, len(quiet)))
    s.send(s.rng.integers(-1, 2, len(quiet)), s.rng.integers(-2, 3, len(quiet)))
    s.send(*s.echo(s.scaled(40), response))


def levels(s: Script) -> None:
    """From one LSB to full scale and back, with the odd loud click among quiet samples."""
    count = s.scaled(600 if s.structure.step.follows_level else 200)
    shifts = np.abs(np.linspace(1 - s.sample.bits, s.sample.bits - 1, count)).round().astype(int)
    x = s.uniform(s.sample, (count, s.lines.inputs)) >> shifts[:, None]
    x[s.chance(0.01, count) & (np.arange(count) > count // 2)] = s.sample.min
    d = stimuli.to_codes(channels.through(x * s.sample.lsb, s.sparse()), s.sample)
    s.send(x, d + s.rng.integers(0, 2, count) * (d < 0), revert_to_lms=s.chance(0.2, count))
    s.send_noise(s.lines.taps * s.structure.step.follows_level + 4)


def slicer(s: Script) -> None:
    assert isinstance(s.structure.error, Sliced)
    count, levels = s.scaled(300), s.structure.error.levels
    symbols = s.pick(levels, count)
    x = symbols // 2 + np.roll(symbols, 1) // 8
    s.send(x, symbols, train=np.arange(count) < count // 2)
    s.send(x, s.uniform(s.sample, count), train=s.chance(0.5, count))

    # With one weight of −1, y is −x: put it on and beside every threshold.
    s.add(Restart())
    s.load_all(0)
    s.load(0, -(1 << s.weight.fraction))
    middles = [(low + high) // 2 for low, high in pairwise(levels)]
    y = np.add.outer([*middles, s.sample.min, s.sample.max], [-1, 0, 1, 2]).ravel()
    s.send(np.clip(-y, s.sample.min, s.sample.max), 0, train=0, freeze=1)


def each_input(s: Script) -> None:
    response = channels.dispersive(s.rng, s.lines.total_taps)
    for active in np.eye(s.lines.inputs, dtype=int):
        x, d = s.echo(s.scaled(30) + s.landing, response)
        s.send(x * active, d)
        s.read_some()
    x, d = s.echo(s.scaled(30), response)
    s.send(x[:, 0], d)


def offsets(s: Script) -> None:
    """Each rail for long enough to move the mean, and then the other, which overflows."""
    count = s.scaled(300) + 40
    for rail in (s.sample.max, s.sample.min, s.sample.max):
        s.send(np.full(count, rail), ~rail)
    # A restart keeps the means.
    s.add(Restart())
    x, d = s.echo(count, s.sparse(), 1 / 4)
    s.send(x + s.sample.max // 2, d + s.sample.min // 4)
