"""The number formats that follow from a design's word lengths. docs/arithmetic.md has the rules."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .precision import finer_gains

if TYPE_CHECKING:
    from .design import Design


def low_zeros(code: int) -> int:
    """How many zero bits lie below the lowest set bit of a code that is not zero."""
    return (code & -code).bit_length() - 1


@dataclass(frozen=True)
class Format:
    """A fixed-point format: a code of `bits` bits stands for code × 2^−`fraction`."""

    bits: int
    fraction: int
    signed: bool = True

    @property
    def min(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def max(self) -> int:
        return (1 << (self.bits - self.signed)) - 1

    @property
    def integer_bits(self) -> int:
        """The sign included."""
        return self.bits - self.fraction

    @property
    def lsb(self) -> float:
        return 2.0**-self.fraction

    def code(self, value: float) -> int:
        """The nearest code; a value that rounds past the top code takes the top code."""
        return min(round(value / self.lsb), self.max)

    def finer(self, bits: int) -> Format:
        """The same width, with so many more of its bits in the fraction."""
        return replace(self, fraction=self.fraction + bits)

    def __str__(self) -> str:
        return f"{'Q' if self.signed else 'UQ'}{self.integer_bits}.{self.fraction}"


@dataclass(frozen=True)
class Formats:
    sample: Format
    """x, d, y and e."""
    weight: Format
    """A stored weight, guard bits included."""
    coefficient: Format
    """The top of a weight, which the filter multiplier sees."""
    product: Format
    """coefficient × sample, exact."""
    term: Format
    """A product, or one part of a complex product, as the adder tree takes it."""
    total: Format
    """The sum of all terms."""
    regressor_lms: Format
    """The update multiplier's own operand in an LMS step."""
    regressor_ssslms: Format
    """The same in an SSSLMS or blend step."""
    gain_lms: Format
    """The shared operand μ·e in an LMS step."""
    gain_ssslms: Format
    """The same in an SSSLMS or blend step."""

    @property
    def guard_bits(self) -> int:
        """The bits of a weight that the filter multiplier does not see."""
        return self.weight.bits - self.coefficient.bits

    @property
    def update_shift(self) -> int:
        """The bits rounded off regressor × gain. It is the same in both modes."""
        return self.regressor_lms.fraction + self.gain_lms.fraction - self.weight.fraction


def derive_formats(design: Design) -> Formats:
    formats = formats_for_large_steps(design)
    lms, ssslms = finer_gains(design, formats)
    return replace(
        formats,
        regressor_lms=formats.regressor_lms.finer(ssslms - lms),
        gain_lms=formats.gain_lms.finer(lms),
        gain_ssslms=formats.gain_ssslms.finer(ssslms),
    )


def blend_regressor(bits: int, epsilon_shift: int) -> Format:
    """It gives up some range where ε·x is tiny."""
    return Format(bits, bits - 1 + min(max(epsilon_shift - 7, 0), 2))


def formats_for_large_steps(design: Design) -> Formats:
    bits = design.weight_bits
    sample, coefficient = design.sample_format, design.coefficient_format
    growth = math.ceil(math.log2(design.total_taps))
    # Cutting every product then costs y at most half an LSB in all.
    term_fraction = sample.fraction + min(coefficient.fraction, growth + 1, 13)
    term = Format(design.weight_int_bits + design.parts + term_fraction, term_fraction)

    # An LMS step trades up to three bits of the regressor for a finer gain.
    finer_gain = min(3, bits // 5)
    if design.update == "blend":
        regressor = blend_regressor(bits, design.epsilon_shift)
        # A normalised gain is large.
        gain = Format(bits, bits - 1 - (min(4, bits // 4) if design.normalise else 1))
    elif design.update == "lms" and design.normalise:
        # NLMS divides by an energy that grows with the taps, so its gain has to reach 64 / taps.
        regressor, finer_gain = Format(bits, bits - 2), 0
        gain = Format(bits, bits - 1 + min(max(growth - 6, -min(4, bits // 4)), 3))
    else:
        regressor, gain = coefficient, Format(bits, bits - 1)
        finer_gain = min(finer_gain, design.guard_bits)
    regressor_lms = Format(bits, bits - 2 - finer_gain)
    return Formats(
        sample=sample,
        weight=Format(bits + design.guard_bits, coefficient.fraction + design.guard_bits),
        coefficient=coefficient,
        product=Format(bits + sample.bits, coefficient.fraction + sample.fraction),
        term=term,
        total=Format(term.bits + growth, term.fraction),
        regressor_lms=regressor_lms,
        regressor_ssslms=regressor,
        gain_lms=Format(bits, regressor.fraction + gain.fraction - regressor_lms.fraction),
        gain_ssslms=gain,
    )
