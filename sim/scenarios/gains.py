"""A scenario that puts μ·e on the very codes at which its rounding and its limit decide.

A step may follow the level of x, so the model is asked which d and which step give each code.
"""

import copy
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from ...design import valid
from ...golden.model import Model
from ...signals.scenario import Controls, Read, Restart, Samples
from .script import Script

_TRIES = 64
_HALF = Fraction(1, 2)


class _Target(NamedTuple):
    """The half of a code from `start` upwards, in I or in Q."""

    start: Fraction
    part: int


class _Aim(NamedTuple):
    x: int
    d: int
    mu: int


def gain_codes(s: Script) -> None:
    """Each rail from both sides, and every code that differs from a rail in a single bit. A step
    that follows the level of x is also taken to its largest."""
    # A script is written as if there were no delays.
    model = Model(valid(lambda: s.design.replace(bulk_delay=0, reference_delay=0)) or s.design)

    def send(block: Samples) -> None:
        s.add(block)
        model.process(block.x, block.d, block.controls)

    def try_out(aim: _Aim, part: int) -> None:
        send(_turn(s, aim, part))
        send(_silence(s, s.landing * s.every, Controls(freeze=1)))
        s.add(Read(tuple(range(s.lines.parts))))
        s.add(Restart())
        model.restart()

    start, targets = _finest_start(s, model), list(_targets(s))
    # From the faintest x upwards, the lines are always as quiet as they can be.
    for x in np.geomspace(1, s.sample.max, s.scaled(64) * s.structure.step.follows_level):
        mu = s.mu.max >> s.pick([0, 0, 0, 1, 3])
        try_out(_Aim(round(x), int(s.any_size(s.sample, None)), int(mu)), 0)
    for number in s.rng.permutation(len(targets))[: s.scaled(8 if s.length == "quick" else 400)]:
        try_out(_search(s, model, start, targets[number]), targets[number].part)


def _targets(s: Script) -> Iterator[_Target]:
    gain = s.structure.formats.gain_lms
    for part, rail in product(range(s.lines.parts), (gain.min, gain.max)):
        yield from (_Target(Fraction(rail ^ 1 << bit), part) for bit in range(gain.bits - 1))
        yield from (_Target(rail + halves * _HALF, part) for halves in (*range(-2, 4), 0, 1))


def _finest_start(s: Script, model: Model) -> _Aim:
    """The largest d with which μ·e can go well past its rail, since its codes then lie closest."""
    sizes = [s.sample.max >> bits for bits in range(0, s.sample.bits - 1, 2)]
    enough = Fraction(4 * s.structure.formats.gain_lms.max)
    reached: dict[_Aim, Fraction] = {}
    for x in (size // 2 + 1 for size in sizes):
        aims = [_Aim(x, d, s.mu.max) for d in sizes]
        primed = _after(model, _turn(s, aims[0], 0)[:-1])
        reached |= {aim: min(_mu_e(s, primed, aim, 0), enough) for aim in aims}
    return max(reached, key=lambda aim: (reached[aim], aim.d, aim.x))


def _search(s: Script, model: Model, start: _Aim, target: _Target) -> _Aim:
    """The nearest that it finds. μ·e is about linear in d and in the step."""
    middle, aim, misses = target.start + _HALF / 2, start, {}
    for x_share, d_share in s.rng.uniform(1 / 4, 1, (_TRIES // min(s.every, 4), 2)):
        d = np.copysign(start.d * d_share, float(middle))
        aim = aim._replace(x=math.ceil(start.x * x_share), d=int(d))
        primed = _after(model, _turn(s, aim, target.part)[:-1])
        for name, fixed in (("mu", s.mu), ("d", s.sample), ("mu", s.mu)):
            mu_e = _mu_e(s, primed, aim, target.part)
            if target.start <= mu_e < target.start + _HALF:
                return aim
            misses[aim] = abs(mu_e - middle)
            code = round(getattr(aim, name) * middle / (mu_e or middle))
            aim = aim._replace(**{name: min(max(code, fixed.min), fixed.max)})
    return min(misses, key=misses.__getitem__)


def _after(model: Model, block: Samples) -> Model:
    """A copy that has taken the block."""
    shared = (model.design, model.design.structure, model.design.interface)
    trial = copy.deepcopy(model, {id(each): each for each in shared})
    trial.process(block.x, block.d, block.controls)
    return trial


def _mu_e(s: Script, primed: Model, aim: _Aim, part: int) -> Fraction:
    return _after(primed, _turn(s, aim, part)[-1:]).exact_mu_e[part]


def _turn(s: Script, aim: _Aim, part: int) -> Samples:
    """Only the last sample adapts. From the one before, a step may learn the level of x."""
    frozen = np.array([1, 0]) if s.every == 1 else 0
    controls = Controls(freeze=frozen, train=1, revert_to_lms=1, mu_lms=aim.mu)
    block = _silence(s, max(s.every, 2), controls)
    block.x[-2:, -s.lines.inputs * s.lines.parts] = aim.x
    block.d.flat[part - s.lines.parts] = aim.d
    return block


def _silence(s: Script, count: int, controls: Controls) -> Samples:
    d = np.zeros((count, 2) if s.lines.parts > 1 else count, np.int64)
    return Samples(np.zeros((count, s.lines.columns), np.int64), d, controls)
