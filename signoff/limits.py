"""Which limits a design's words can meet. Coverage and the classic faults ask only for those."""

from ..design.structure import ErrorSign, Structure


def step_can_clip(structure: Structure) -> bool:
    """Whether μ·e, or for the sign of the error μ·x, can pass its largest code."""
    formats, step = structure.formats, structure.step
    scaled = formats.regressor_lms if isinstance(step, ErrorSign) else formats.gain_lms
    largest = (2**step.mu_bits - 1) * formats.sample.max
    return step.follows_level or largest >= scaled.max * 2.0**step.shift


def dispersion_floor(structure: Structure) -> int | None:
    """A |y|², in codes, at which a blind core's dispersion is sure to be limited; if y has one."""
    rule = structure.blind
    assert rule
    power = rule.modulus + 2 ** (rule.dispersion_bits - 1) + structure.parts
    least = round(power * 2.0**rule.power_shift) + 1
    return least if least <= structure.parts * structure.formats.sample.max**2 else None
