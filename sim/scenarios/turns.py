"""Scenarios of cores that adapt on one sample in several, or take several in a clock."""

from itertools import product

import numpy as np

from ...signals.scenario import Load, Read, Reset, Restart
from .script import Script


def turns(s: Script) -> None:
    """Each event at each place in a turn, with an update under way that is too large to miss."""
    s.aligned, beats = False, s.every // s.per_beat

    def play(rows: int, **controls: object) -> None:
        x, d = s.noise(rows)
        s.send_rows(x >> 1, d >> 1, revert_to_lms=s.chance(0.7, rows), **controls)

    # Only the controls of the sample whose turn it is count.
    rows = (s.scaled(40) + s.structure.lead) * s.every
    play(rows, freeze=s.chance(0.3, rows), **s.steps(rows))
    places = list(dict.fromkeys([0, beats - 1, *s.rng.permutation(beats).tolist()]))
    for place, kind in product(places[: s.scaled(8)], range(4)):
        s.add(Restart())
        play(s.landing * s.every + place * s.per_beat)
        after = s.pick([None, 0, 1])
        load = Load(s.address(), int(s.any_size(s.weight, None)) >> 1, after=after)
        s.add((Read(after=after), load, Restart(after=after), Reset(after=after))[kind])
        play(s.landing * s.every + s.structure.lead // s.per_beat * s.per_beat)
        s.add(Read())


def beats(s: Script) -> None:
    """Each sample of a beat in turn is the only one to clip, on each axis and at each rail."""
    low, high, parts = s.sample.min, s.sample.max, s.lines.parts
    # With one weight at its lowest, y is −x times a power of two.
    s.load_all(0)
    s.add(Load(0, s.weight.min))
    cases = list(
        product(range(s.per_beat), range(parts), ((low, high), (high, low), (1, high), (-1, low)))
    )
    for case in s.rng.permutation(len(cases))[: s.scaled(len(cases))]:
        sample, part, codes = cases[case]
        x, d = (np.zeros_like(each) for each in s.noise(s.every))
        x[sample, part - s.lines.inputs * parts], d[sample, part] = codes
        s.send_rows(x, d, freeze=1)
        s.check_flags()
    s.send_noise(4, freeze=1)
