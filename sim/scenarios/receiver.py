"""Scenarios of a receiver on true symbols: lock and its loss, the carrier, and the feedback."""

import numpy as np

from ...design.structure import Sliced
from ...signals.scenario import Controls, Load, Read, Restart, Samples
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


def blind_start(s: Script) -> None:
    """The eye opens, closes and opens again; then training takes over while it is closed."""
    assert s.structure.blind
    averaged = 2**s.structure.blind.average_bits
    for _ in range(s.scaled(2)):
        s.add(Samples(*_link(s, max(s.scaled(2 * averaged), 3 * averaged // 4))))
        s.add(Read())
        s.send_noise(averaged // 4, freeze=s.chance(0.9, averaged // 4))
        s.send_noise(20, train=s.chance(0.5, 20))
        s.add(Restart())
    # Every size of y, up to the rails, sets the dispersion.
    count = s.scaled(200)
    s.send(s.any_size(s.sample, (count, s.lines.inputs)), 0, **s.steps(count))
    s.add(Restart())
    s.add(Samples(*_link(s, s.scaled(100), noise=0.3)))


def carrier(s: Script) -> None:
    """An offset each way takes the phase through whole turns, and the frequency to its limit."""
    for sense in (1, -1):
        s.add(Restart())
        _pass_through(s)
        count = max(s.scaled(1600), 200)
        x, d = _link(s, count)
        # The offset grows, and the loop follows it on training symbols.
        turned = sense * np.linspace(0, 1, len(d)) ** 2 * min(count, 1600) * s.every / 2 / 100
        x = (x.astype(np.float64).view(complex) * np.exp(2j * np.pi * turned)[:, None]).view(float)
        frozen = int(s.weight_access)
        s.add(Samples(to_codes(x * s.sample.lsb, s.sample), d, Controls(train=1, freeze=frozen)))
        s.add(Samples(*_link(s, s.scaled(100), sense / 1000), Controls(train=0)))
    s.send_noise(s.scaled(60), train=1)


def feedback(s: Script) -> None:
    """Each feedback weight alone, so that y shows it; and then all of them learning."""
    first = len(s.structure.forward_weights)
    for address in range(first, s.weights) if s.weight_access else ():
        s.add(Restart())
        s.add(Load(address, int(s.uniform(s.weight, None)) >> s.weight.integer_bits - 1))
        count = s.weights - first + 6
        s.send_noise(count, train=s.chance(0.8, count), freeze=1)
    s.add(Restart())
    x, d = _link(s, s.scaled(400))
    s.add(Samples(x, d, Controls(train=1)))
    s.add(Read())
    s.add(Samples(*_link(s, s.scaled(200)), Controls(train=0)))
