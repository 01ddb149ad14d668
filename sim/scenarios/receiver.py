"""Scenarios of a receiver on true symbols: lock and its loss, the carrier, and the feedback."""

from itertools import product

import numpy as np

from ...design.receiver import Blind
from ...design.structure import Sliced
from ...signals.scenario import Load, Read, Restart
from ...signals.stimuli import to_codes
from .script import Codes, Script


def _link(s: Script, turns: int, cycles: float = 0, noise: float = 0.02) -> tuple[Codes, Codes]:
    """Symbols with a faint echo, at the design's level. Their carrier turns `cycles` a symbol."""
    assert isinstance(s.structure.error, Sliced)
    count, lines, levels = turns * s.every, s.lines, np.array(s.structure.error.symbols)
    sent = s.pick(levels, (count, lines.parts))
    symbols = sent @ np.array([1, 1j])[: lines.parts]
    x = (
        (symbols + np.roll(symbols, 1) / 16)
        * s.design.steps.input_rms
        / np.sqrt(np.mean(levels**2))
    )
    x = np.repeat(x * np.exp(2j * np.pi * cycles * np.arange(count)), lines.columns // lines.parts)
    columns = np.column_stack([x.real, x.imag][: lines.parts]).reshape(count, -1)
    columns += s.rng.normal(0, noise * s.design.steps.input_rms, columns.shape)
    return to_codes(columns, s.sample), to_codes(sent if lines.parts > 1 else sent[:, 0], s.sample)


def _pass_through(s: Script) -> None:
    """The newest tap alone brings x to the symbols' level, so the eye is open from the start."""
    assert isinstance(s.structure.error, Sliced)
    gain = np.sqrt(np.mean(np.square(s.structure.error.symbols))) / s.design.steps.input_rms
    s.load_all(0)
    s.add(Load(0, s.weight.code(gain)))


def _silence(s: Script) -> None:
    """From here y is zero, so e is d."""
    s.add(Restart())
    s.send(np.zeros(s.lines.taps), 0, freeze=1)
    s.add(Restart())


def blind_start(s: Script) -> None:
    """The eye opens, closes and opens again; then training takes over while it is closed."""
    rule = s.structure.blind
    assert rule
    averaged = 2**rule.average_bits
    for _ in range(s.scaled(1)):
        s.send_rows(*_link(s, max(s.scaled(2 * averaged), averaged // 4)), train=0)
        s.add(Read())
        s.send_noise(s.scaled(100), freeze=s.chance(0.9, s.scaled(100)), train=0)
        s.send_noise(20, train=s.chance(0.5, 20))
        s.add(Restart())
    # Every size of y, up to the rails, sets the dispersion.
    for _ in range(s.scaled(8)):
        s.add(Restart())
        s.add(Load(0, s.weight.max >> s.weight.integer_bits - 1))
        x, d = s.noise((s.landing + 30) * s.every)
        x >>= s.pick([0, 0, 1, 1, 2, 4], (len(x), 1))
        s.send_rows(x, d, train=0, mu_lms=s.any_size(s.mu, len(x)) >> 3)
        s.add(Read())
    _lock_levels(s, rule)


def _lock_levels(s: Script, rule: Blind) -> None:
    """e itself is set, so that its mean size passes slowly through both levels."""
    averaged = 2**rule.average_bits
    closed = round(rule.closes * 2.0**rule.dropped_bits / s.lines.parts)

    def errors(mean: float, turns: int) -> None:
        most = min(round(2 * mean), s.sample.max)
        x, d = s.noise(turns * s.every)
        s.send_rows(0 * x, s.rng.integers(-most, most + 1, d.shape), freeze=1)

    _silence(s)
    errors(closed / 8, averaged // 2)
    s.send_noise(s.landing + 2, train=0)
    if idle := s.structure.idle:  # a locked core takes the error of an idle link more lightly
        _silence(s)
        errors(0, averaged // 2)
        count = idle.period + idle.run + s.scaled(averaged // 2)
        s.send(np.zeros(count), min(5 * closed, s.sample.max), freeze=1)
    _silence(s)
    if s.length != "quick":
        errors(closed / 4, averaged // 2)
        errors(2 * closed, averaged // 2)
        errors(0, 3 * averaged // 4)
    if s.length == "long":  # the top bits of the mean show only in how long it takes to fall
        s.send(np.zeros(2 * averaged), s.sample.min, freeze=1)
        errors(0, 5 * averaged)
    s.add(Restart())
    s.send_noise(s.landing + 2, train=0)


def carrier(s: Script) -> None:
    """An offset each way takes the phase through whole turns, and the frequency to its limit."""
    rule = s.structure.carrier
    assert rule
    for sense in (1, -1):
        s.add(Restart())
        _pass_through(s)
        s.send_rows(*_link(s, s.scaled(300), sense / 1000), freeze=int(s.weight_access))
        s.send_rows(*_link(s, s.scaled(100), sense / 1000), train=0)

        # A symbol on an axis, with no y, is the largest phase error that never turns.
        _silence(s)
        count = 5 * 2 ** (rule.frequency_bits - rule.tracking.frequency - s.sample.bits) // 4
        x, d = s.noise(-(-min(count, s.scaled(8 * count)) // s.every) * s.every)
        d = (d >> 4 & s.sample.max >> 4) ^ s.sample.max * np.array([sense > 0, sense < 0])
        s.send_rows(0 * x, d, freeze=1)
        # At that speed a loud x shows every sine of the table, and then the leak while acquiring.
        _pass_through(s)
        s.add(Load(0, (1 << s.weight.fraction) - 1))
        s.send_noise(s.scaled(400), freeze=1)
        s.send_noise(s.scaled(40), train=s.chance(0.5, s.scaled(40)))
        s.send_noise(s.scaled(200), train=0, freeze=1)


def feedback(s: Script) -> None:
    """Each feedback weight alone, so that y shows it; and then all of them learning."""
    first = len(s.structure.forward_weights)
    for address in range(first, s.weights) if s.weight_access else ():
        s.add(Restart())
        s.add(Load(address, int(s.uniform(s.weight, None)) >> s.weight.integer_bits - 1))
        count = s.weights - first + 6
        s.send_noise(count, train=s.chance(0.8, count), freeze=1)
    s.add(Restart())
    s.send_rows(*_link(s, s.scaled(400)))
    s.add(Read())
    s.send_rows(*_link(s, s.scaled(200)), train=0)
    # Large weights on both sides, whose sums pass the rails and at times cancel.
    for _ in range(s.scaled(6)):
        s.add(Restart())
        for address in (0, *range(first, s.weights)):
            s.add(Load(address, int(s.uniform(s.weight, None)) >> s.pick([0, 1, 2]), after=1))
        count = s.landing + 30
        modes = {"train": s.chance(0.9, count), "freeze": s.chance(0.3, count)}
        s.send_noise(count, **modes, **s.steps(count))
        s.add(Read())
    cases = list(product(range(first, s.weights), (s.weight.max, s.weight.min)))
    for case in s.rng.permutation(len(cases))[: s.scaled(len(cases)) * s.weight_access]:
        _push_past_a_rail(s, *cases[case])


def _push_past_a_rail(s: Script, address: int, rail: int) -> None:
    """The first tap on x cancels what this weight feeds back, so that e can push it outwards."""
    assert isinstance(s.structure.error, Sliced) and s.structure.feedback
    level, parts = min(filter(None, s.structure.error.levels), key=abs), s.lines.parts
    s.add(Restart())
    s.load_all(0)
    s.add(Load(address, rail))
    s.add(Load(address % parts, ~rail))
    before = s.structure.feedback.taps + 2
    x, d = (np.full_like(each, level) for each in s.noise((before + 1 + s.landing) * s.every))
    # Another symbol comes first, or the link might count as idle.
    d[: s.every] = ~level
    pushed = np.arange(len(d)) // s.every == before
    push = int(np.sign(rail * level)) * (s.sample.max // 2)
    d[np.flatnonzero(pushed)[-1]] = [-push, push] if address % parts else push
    s.send_rows(x, d, freeze=~pushed, revert_to_lms=1)
    s.add(Read((address,)))
    s.check_flags()
