"""The constant-modulus error and the lock detector."""

from typing import Any, NamedTuple

from ...design.receiver import Blind
from .arithmetic import magnitude, round_half_up, shifted
from .compiler import inlined, integers

STATE = integers("size", "total", "locked")
_LEAST_DISPERSION = -(2 ** (Blind.dispersion_bits - 1))


class Rule(NamedTuple):
    """`modulus` is 0 in a core that is not blind."""

    power_shift: int = 0
    modulus: int = 0
    corner: int = 0
    error_shift: int = 0
    dropped_bits: int = 0
    average_bits: int = 0
    opens: int = 0
    closes: int = 0


def lower(rule: Blind | None) -> Rule:
    return Rule(**vars(rule)) if rule else Rule()


def restart(rule: Rule, state: Any) -> None:
    state[0] = (rule.closes, rule.closes * 2**rule.average_bits, 0)


@inlined
def power(rule: Rule, i: int, q: int) -> int:
    return shifted(i * i, rule.power_shift) + shifted(q * q, rule.power_shift)


@inlined
def error(rule: Rule, part: int, power: int) -> int:
    return round_half_up(part * max(rule.modulus - power, _LEAST_DISPERSION), rule.error_shift)


@inlined
def observe(rule: Rule, state: Any, i: int, q: int, idle: bool) -> None:
    size = shifted(magnitude(i), rule.dropped_bits) + shifted(magnitude(q), rule.dropped_bits)
    size = size // 2 if idle and state.locked else size
    mean = state.total >> rule.average_bits
    state.locked = mean < rule.opens or (state.locked and mean < rule.closes)
    state.total += state.size - mean
    state.size = size
