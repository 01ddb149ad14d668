"""The step rules. Each gives μ·e before its limit."""

from typing import Any, NamedTuple

from ...design.structure import BackedOff, Normalised, Structure
from . import kalman, passes
from .arithmetic import cut, round_half_even
from .compiler import Switch, inlined
from .logarithm import POWERS, log2


class Rule(NamedTuple):
    shift: int
    normalises: Switch
    backs_off: Switch
    regularisation: int
    epsilons: int
    sample_one: int
    coefficient_one: int
    term_one: int
    """The logarithms of the codes for 1."""


def lower(structure: Structure) -> Rule:
    rule, formats, taps = structure.step, structure.formats, len(structure.forward_weights)
    regularisation = epsilons = 0
    if isinstance(rule, Normalised):
        regularisation = rule.regularisation
        epsilons = max(1, taps << formats.coefficient.fraction >> (rule.epsilon_shift or 0))
    return Rule(
        shift=rule.shift,
        normalises=isinstance(rule, Normalised) or None,
        backs_off=isinstance(rule, BackedOff) or None,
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
def normalised(core: Any, e: int, mu: int, lms_step: bool, weight_sum: int, term_sum: int) -> int:
    """An LMS step does not use the two sums of magnitudes."""
    rule, level = core.step, core.state[0].level
    if mu == 0 or level.energy < rule.regularisation >> 8:
        return 0
    divisor = log2(level.energy + rule.regularisation) - 2 * rule.sample_one
    if not lms_step:
        weights = log2(weight_sum + rule.epsilons) - rule.coefficient_one
        bare = log2(level.energy) - 2 * rule.sample_one + weights
        main = max(divisor + min(weights, 96), bare) - log2(len(core.weights))
        least = log2(level.peak) + log2(term_sum) - rule.sample_one - rule.term_one - 64
        divisor = max(main, least)
    ratio = log2(mu) - divisor
    return round_half_even(e * POWERS[ratio & 31], rule.shift + 6 - (ratio >> 5))


@inlined
def mu_e(core: Any, x: Any, e: int, mu: int, lms_step: bool) -> int:
    if core.kalman is not None:
        return kalman.mu_e(core.kalman, core, e, mu, lms_step)
    if core.step.normalises is not None:
        weight_sum = term_sum = 0
        if not lms_step:
            weight_sum, term_sum = passes.magnitudes(core.tap, core.weights, x)
        return normalised(core, e, mu, lms_step, weight_sum, term_sum)
    if core.step.backs_off is not None:
        mu = cut(mu, core.state[0].backoff.halvings)
    return fixed(core, x, e, mu, lms_step)
