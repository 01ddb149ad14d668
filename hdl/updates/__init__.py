"""The update rules: what each puts between the filter multiplier and the update multiplier."""

from amaranth.lib import wiring

from ...design import structure as kinds
from ..tap import Muxes
from .blend import Blend
from .lms import Lms
from .second_line import line_format


def make_muxes(structure: kinds.Structure) -> wiring.Component:
    match structure.update:
        case kinds.UpdateRule(proportionate=False):
            return Lms(line_format(structure), structure.formats.regressor_lms)
        case kinds.Ssslms():
            return Muxes(structure.formats)
        case kinds.Blend(epsilon_shift):
            return Blend(structure.formats, epsilon_shift)
    raise NotImplementedError(structure.update)
