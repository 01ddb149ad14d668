"""What one tap computes."""

from typing import Any, NamedTuple

import numpy as np

from ...design.structure import Structure
from .arithmetic import Shift, cut, magnitude, shift
from .compiler import Switch, inlined

SPLIT = 15
"""A sum too wide for one word has a second, which sums the values without this many low bits."""


class Tap(NamedTuple):
    guard_bits: int
    term_shift: int
    wide: Switch
    """Whether the sum of the terms needs two words."""
    update_shift: Shift
    below_half: int
    tie_break: int
    leak_shift: int
    weight_max: int
    reach: Shift
    """From |μ·e| to the most that it can move a weight, before rounding."""


def narrowest_word(structure: Structure) -> type[np.integer]:
    """32 bits if every value in a tap fits them, since twice as many then fill a vector."""
    formats = structure.formats
    update_bits = formats.regressor_lms.bits + formats.gain_lms.bits
    widest = max(
        formats.product.bits,
        formats.product.bits - formats.product.fraction + formats.regressor_ssslms.fraction + 3,
        _sum_bits(structure) - SPLIT,
        update_bits,
        max(update_bits - 1 - formats.update_shift, formats.weight.bits) + 2,
    )
    return np.int32 if widest <= 32 else np.int64


def _sum_bits(structure: Structure) -> int:
    return structure.formats.term.bits + (structure.lines.total_taps - 1).bit_length()


def lower(structure: Structure, word: type[np.integer]) -> Tap:
    formats, leak = structure.formats, structure.schedule.leak
    rounded_off = max(formats.update_shift, 0)
    return Tap(
        guard_bits=formats.guard_bits,
        term_shift=formats.product.fraction - formats.term.fraction,
        wide=_sum_bits(structure) > np.iinfo(word).bits or None,
        update_shift=shift(formats.update_shift, word),
        below_half=((1 << rounded_off) - 1) >> 1,
        tie_break=min(rounded_off, 1),
        leak_shift=leak.shift if leak else 0,
        weight_max=formats.weight.max,
        reach=shift(formats.update_shift - (formats.regressor_lms.bits - 1), np.int64),
    )


@inlined
def product(tap: Tap, w: Any, x: Any) -> Any:
    # No multiplier's operand passes 32 bits, and processors multiply those sooner.
    return type(w)(np.int32(cut(w, tap.guard_bits)) * np.int32(x))


@inlined
def term(tap: Tap, product: Any) -> Any:
    return cut(product, tap.term_shift)


@inlined
def stepped(tap: Tap, w: Any, regressor: Any, mu_e: int) -> Any:
    """w + regressor × μ·e, rounded half to even, with no leak and no limit."""
    word, (up, down) = type(w), tap.update_shift
    exact = word(np.int32(regressor) * np.int32(mu_e << up))
    odd = word(cut(exact, down) & tap.tie_break)
    return word(w + cut(word(exact + tap.below_half + odd), down))


@inlined
def updated(tap: Tap, w: Any, regressor: Any, mu_e: int, leak_turn: int) -> tuple[Any, bool]:
    """The weight after an update, and whether it refused it so as not to leave its range."""
    one_more = cut(w, tap.guard_bits + leak_turn - 2) & min(leak_turn >> 1, 1)
    share = cut(w, tap.leak_shift) + one_more
    wanted = type(w)(stepped(tap, w, regressor, mu_e) - (share & -min(leak_turn, 1)))
    refused = magnitude(wanted) > type(w)(tap.weight_max)
    return (w if refused else wanted), refused
