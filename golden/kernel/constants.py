"""A design as the compiled model's kernel takes it: word lengths, shifts and limits."""

import math
from typing import NamedTuple

from ...design import Design
from ..normaliser import log2


class Constants(NamedTuple):
    """Passed by value, so that they stay in registers. A signed shift is an `up` and a `down`."""

    options: int
    """0 if the design has nothing that the paper's filter lacks."""
    taps: int
    inputs: int
    total_taps: int
    bulk_delay: int
    lms_only: int
    blend: int
    normalise: int
    protect: int
    guard_bits: int
    sample_max: int
    path_max: int
    term_shift: int
    total_shift: int
    x_up: int
    x_down: int
    product_up: int
    product_down: int
    epsilon_up: int
    epsilon_down: int
    gain_shift: int
    update_up: int
    update_down: int
    update_rounds: int
    almost_half: int
    weight_max: int
    leak_shift: int
    leak_period: int
    regularisation: int
    epsilons: int
    energy_offset: int
    weight_offset: int
    loud_weights: int
    floor_offset: int


def word_bits(design: Design) -> int:
    """32 if every value in a tap fits that, since twice as many then fill a register; else 64."""
    formats = design.formats
    update_bits = 2 * design.weight_bits - 1 - formats.update_shift
    widest = max(
        formats.product.bits,
        2 * design.weight_bits,
        max(update_bits, formats.weight.bits) + 2,
        design.weight_int_bits + formats.regressor_ssslms.fraction + 4,
    )
    return 32 if widest <= 32 else 64


def derive_constants(design: Design) -> Constants:
    formats, bits = design.formats, word_bits(design)
    blend = design.update == "blend"
    regressor_fraction = formats.regressor_ssslms.fraction + 2 * blend
    coefficient_fraction = formats.coefficient.fraction
    epsilons = math.ldexp(design.total_taps, coefficient_fraction - design.epsilon_shift)

    def shifts(name: str, down: int) -> dict[str, int]:
        return {f"{name}_up": max(-down, 0), f"{name}_down": min(max(down, 0), bits - 1)}

    options = (
        design.guard_bits,
        formats.sample.fraction > formats.regressor_lms.fraction,
        blend,
        design.normalise,
        design.leak,
        design.gear_shifts,
        design.slicer_levels,
        design.timing.update_delay,
    )
    return Constants(
        options=int(any(options)),
        taps=design.taps,
        inputs=design.inputs,
        total_taps=design.total_taps,
        bulk_delay=design.bulk_delay,
        lms_only=int(design.update == "lms"),
        blend=int(blend),
        normalise=int(design.normalise),
        protect=int(design.protect),
        guard_bits=design.guard_bits,
        sample_max=formats.sample.max,
        path_max=formats.gain_lms.max,
        term_shift=formats.product.fraction - formats.term.fraction,
        total_shift=formats.term.fraction - formats.sample.fraction,
        **shifts("x", formats.sample.fraction - formats.regressor_lms.fraction),
        **shifts("product", formats.product.fraction - regressor_fraction),
        **shifts("epsilon", formats.sample.fraction + design.epsilon_shift - regressor_fraction),
        gain_shift=design.steps.gain_shift,
        **shifts("update", formats.update_shift),
        update_rounds=int(formats.update_shift > 0),
        almost_half=((1 << max(formats.update_shift, 0)) - 1) >> 1,
        weight_max=formats.weight.max,
        leak_shift=design.leak_shift,
        leak_period=design.leak_period,
        regularisation=design.regularisation_code,
        epsilons=max(1, int(epsilons)),
        energy_offset=64 * formats.sample.fraction,
        weight_offset=32 * coefficient_fraction + log2(design.total_taps),
        loud_weights=32 * (coefficient_fraction + 3),
        floor_offset=32 * (formats.sample.fraction + formats.term.fraction + 2),
    )
