"""A scenario that puts μ·e on the very codes at which its rounding and its limit decide.

A step may follow the level of x, so the model is asked which d and which step give each code.
"""

import copy
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ...design import valid
from ...golden.model import Model
from ...signals.scenario import Controls, Read, Restart, Samples
from .script import Script

_TRIES = 64
_DRAWS_FOR_TIES = 200
_HALF = Fraction(1, 2)


class _Aim(NamedTuple):
    x: int
    d: int
    mu: int


class _Target(NamedTuple):
    """So many codes from `start` upwards, in I or in Q, and where to start looking for them."""

    start: Fraction
    width: Fraction
    part: int
    first_aim: _Aim
    at_limit: bool = False
    """Whether it is the last half code before the limit acts, or the first after."""


def gain_codes(s: Script) -> None:
    """Each rail from both sides, every code that differs from a rail in a single bit, and every
    value that a single bit puts out of range. A step that follows the level of x is also taken to
    its largest, and just past a tie by each single bit. A quick run has only the rails."""
    # A script is written as if there were no delays.
    model = Model(valid(lambda: s.design.replace(bulk_delay=0, reference_delay=0)) or s.design)

    def try_out(aim: _Aim, part: int) -> None:
        for block in (_turn(s, aim, part), _silence(s, s.landing * s.every, Controls(freeze=1))):
            s.add(block)
            model.process(block.x, block.d, block.controls)
        s.add(Read(tuple(range(s.lines.parts))))
        s.add(Restart())
        model.restart()

    targets = list(_targets(s, _survey(s, model)))
    if s.length == "quick":
        chosen = [target for target in targets if target.at_limit]
    else:
        chosen = [targets[number] for number in s.rng.permutation(len(targets))[: s.scaled(400)]]
    # From the faintest x upwards, the lines are always as quiet as they can be.
    for target in sorted(chosen, key=lambda t: t.first_aim.x):
        try_out(_search(s, model, target), target.part)
    if s.structure.step.follows_level and s.length != "quick":
        for part in range(s.lines.parts):
            for aim in _past_ties(s, model, part):
                try_out(aim, part)


def _survey(s: Script, model: Model) -> dict[_Aim, Fraction]:
    """μ·e with the largest step, for some sizes of x and of d."""
    sizes = [s.sample.max >> bits for bits in range(0, s.sample.bits - 1, 2)]
    reached: dict[_Aim, Fraction] = {}
    for x in (size // 2 + 1 for size in sizes):
        aims = [_Aim(x, d, s.mu.max) for d in sizes]
        primed = _primed(s, model, aims[0])
        reached |= {aim: _mu_e(s, primed, aim, 0) for aim in aims}
    return reached


def _targets(s: Script, reached: dict[_Aim, Fraction]) -> Iterator[_Target]:
    def aim_for(size: int) -> _Aim:
        """The largest d that goes well past it, since the codes of μ·e then lie closest."""
        return max(reached, key=lambda aim: (min(reached[aim], 4 * size), aim.d, aim.x))

    gain = s.structure.formats.gain_lms
    near, quarter = aim_for(gain.max), Fraction(-gain.min, 2)
    for part, rail in product(range(s.lines.parts), (gain.min, gain.max)):
        starts = [Fraction(rail ^ 1 << bit) for bit in range(gain.bits - 1)]
        starts += [rail + halves * _HALF for halves in range(-2, 4)]
        yield from (_Target(start, _HALF, part, near) for start in starts)
        for start in (Fraction(rail), rail + _HALF):
            yield _Target(start, _HALF, part, near, at_limit=True)
        for size in (2**bit for bit in range(gain.bits, int(max(reached.values())).bit_length())):
            start = Fraction(size) if rail > 0 else -size - quarter
            yield _Target(start, quarter, part, aim_for(size))
    if s.structure.step.follows_level:
        steepest = max(reached, key=lambda aim: reached[aim] / aim.d)
        for size in (2**bit for bit in range(gain.bits - 1)):
            yield _Target(Fraction(size), Fraction(size), 0, steepest)


def _search(s: Script, model: Model, target: _Target) -> _Aim:
    """The nearest that it finds. μ·e is about linear in d and in the step."""
    middle, misses = target.start + target.width / 2, {}
    first = aim = target.first_aim
    for x_share, d_share in s.rng.uniform(1 / 4, 1, (_TRIES // min(s.every, 4), 2)):
        d = math.copysign(math.ceil(first.d * d_share), middle)
        aim = aim._replace(x=math.ceil(first.x * x_share), d=int(d))
        primed = _primed(s, model, aim)
        for name, fixed in (("mu", s.mu), ("d", s.sample), ("mu", s.mu)):
            mu_e = _mu_e(s, primed, aim, target.part)
            if target.start <= mu_e < target.start + target.width:
                return aim
            misses[aim] = abs(mu_e - middle)
            code = round(getattr(aim, name) * middle / (mu_e or middle))
            aim = aim._replace(**{name: min(max(code, fixed.min), fixed.max) or 1})
    return min(misses, key=misses.__getitem__)


def _past_ties(s: Script, model: Model, part: int) -> Iterator[_Aim]:
    """Aims that one bit alone rounds up, each with a bit of its own. `model` may move between."""
    reach = min(s.sample.max // 2, 2**15)
    errors, seen = np.arange(-reach, reach), set()
    for _ in range(s.scaled(_DRAWS_FOR_TIES)):
        # Mostly small steps, since the lowest bits exist only for those.
        mu = int(s.mu.max ** (s.rng.random() ** 3))
        aim = _Aim(int(s.rng.integers(s.sample.max // 4, s.sample.max)), 0, mu)
        primed = _primed(s, model, aim)
        tries = (_mu_e(s, primed, aim._replace(d=d), part) for d in range(3))
        unit = next(filter(None, (b - a for a, b in pairwise(tries))), None)
        if not unit or unit.denominator > 2**40:
            continue
        exact, one = errors * unit.numerator, unit.denominator
        excess = exact % (2 * one) - one // 2
        single = (excess > 0) & (excess < one // 2) & (excess & (excess - 1) == 0)
        single &= np.abs(exact) < one * s.structure.formats.gain_lms.max
        for bit, e in dict(zip(one // excess[single], errors[single], strict=True)).items():
            if bit not in seen and (found := _with_error(s, primed, aim, part, int(e), unit)):
                seen.add(bit)
                yield found
                break


def _with_error(
    s: Script, primed: Model, aim: _Aim, part: int, e: int, unit: Fraction
) -> _Aim | None:
    """With the d for which μ·e is e × `unit`, if there is one."""
    for _ in range(8):
        if not (short := e - _mu_e(s, primed, aim, part) / unit):
            return aim
        aim = aim._replace(d=min(max(aim.d + round(short), s.sample.min), s.sample.max))
    return None


def _primed(s: Script, model: Model, aim: _Aim) -> Model:
    """Up to the sample that has d."""
    return _after(model, _turn(s, aim, 0)[: _place_of_d(s)])


def _mu_e(s: Script, primed: Model, aim: _Aim, part: int) -> Fraction:
    return _after(primed, _turn(s, aim, part)[_place_of_d(s) :]).exact_mu_e[part]


def _after(model: Model, block: Samples) -> Model:
    """A copy that has taken the block."""
    shared = (model.design, model.design.structure, model.design.interface)
    trial = copy.deepcopy(model, {id(each): each for each in shared})
    trial.process(block.x, block.d, block.controls)
    return trial


def _place_of_d(s: Script) -> int:
    """A protected step falls as e grows. An error in the frozen sample before does not count for
    that, and yet pre-emphasis takes it off the next."""
    return -2 if s.structure.step.protects else -1


def _turn(s: Script, aim: _Aim, part: int) -> Samples:
    """Only the last sample adapts. From the one before, a step may learn the level of x."""
    frozen = np.array([1, 0]) if s.every == 1 else 0
    controls = Controls(freeze=frozen, train=1, revert_to_lms=1, mu_lms=aim.mu)
    block, place = _silence(s, max(s.every, 2), controls), _place_of_d(s)
    block.x[-2:, -s.lines.inputs * s.lines.parts] = aim.x
    block.d.flat[place * s.lines.parts + part] = aim.d if place == -1 else ~aim.d
    return block


def _silence(s: Script, count: int, controls: Controls) -> Samples:
    d = np.zeros((count, 2) if s.lines.parts > 1 else count, np.int64)
    return Samples(np.zeros((count, s.lines.columns), np.int64), d, controls)
