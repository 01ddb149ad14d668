"""The step rules. Each gives μ·e before its limit."""

from typing import Any, NamedTuple

from ...design.structure import Fixed, Normalised, Structure, TwoPath
from . import double_talk, passes
from .arithmetic import round_half_even
from .compiler import Switch, inlined
from .logarithm import POWERS, log2

FIXED, NORMALISED, TWO_PATH = range(3)
KINDS = {Fixed: FIXED, Normalised: NORMALISED, TwoPath: TWO_PATH}


class Rule(NamedTuple):
    kind: int
    shift: int
    follows_level: Switch
    has_foreground: Switch
    regularisation: int
    epsilons: int
    sample_one: int
    coefficient_one: int
    term_one: int
    """The logarithms of the codes for 1."""


def lower(structure: Structure) -> Rule:
    rule, formats, taps = structure.step, structure.formats, structure.lines.total_taps
    regularisation = epsilons = 0
    if isinstance(rule, Normalised):
        regularisation = rule.regularisation
        epsilons = max(1, taps << formats.coefficient.fraction >> (rule.epsilon_shift or 0))
    return Rule(
        kind=KINDS[type(rule)],
        shift=rule.shift,
        follows_level=rule.follows_level or None,
        has_foreground=rule.has_foreground or None,
        regularisation=regularisation,
        epsilons=epsilons,
        sample_one=32 * formats.sample.fraction,
        coefficient_one=32 * formats.coefficient.fraction,
        term_one=32 * formats.term.fraction,
    )


@inlined
def fixed(core: Any, x: Any, e: int, mu: int, lms_step: bool) -> int:
    return round_half_even(e * mu, core.step.shift)


@inlined
def normalised(core: Any, x: Any, e: int, mu: int, lms_step: bool) -> int:
    rule, level = core.step, core.state[0].level
    if mu == 0 or level.energy < rule.regularisation >> 8:
        return 0
    divisor = log2(level.energy + rule.regularisation) - 2 * rule.sample_one
    if not lms_step:
        weight_sum, term_sum = passes.magnitudes(core.tap, core.background, x)
        weights = log2(weight_sum + rule.epsilons) - rule.coefficient_one
        bare = log2(level.energy) - 2 * rule.sample_one + weights
        main = max(divisor + min(weights, 96), bare) - log2(len(core.background))
        least = log2(level.peak) + log2(term_sum) - rule.sample_one - rule.term_one - 64
        divisor = max(main, least)
    ratio = log2(mu) - divisor
    return round_half_even(e * POWERS[ratio & 31], rule.shift + 6 - (ratio >> 5))


@inlined
def two_path(core: Any, x: Any, e: int, mu: int, lms_step: bool) -> int:
    return normalised(core, x, e, mu >> double_talk.settled(core.state[0].detector), lms_step)


@inlined
def mu_e(core: Any, x: Any, e: int, mu: int, lms_step: bool) -> int:
    if core.step.follows_level is not None:
        if core.step.kind == NORMALISED:
            return normalised(core, x, e, mu, lms_step)
        if core.step.kind == TWO_PATH:
            return two_path(core, x, e, mu, lms_step)
    return fixed(core, x, e, mu, lms_step)


@inlined
def review(core: Any, e_background: int, e_foreground: int) -> bool:
    """Saves or restores the background weights as the detector says. True if it restored them."""
    state, regularisation = core.state[0], core.step.regularisation
    save, restore = double_talk.detect(
        state.detector, e_background, e_foreground, state.level, regularisation
    )
    if save:
        passes.copy(core.background, core.foreground)
    if restore:
        passes.copy(core.foreground, core.background)
    return restore
