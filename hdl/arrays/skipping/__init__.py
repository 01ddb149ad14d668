"""How μ·e reaches the update multipliers: plainly, or so that they idle whenever they may."""

from ....design import build as kinds
from ....design.formats import Formats
from .late import LateSkipping
from .mask import Skipping
from .none import NoSkipping

__all__ = ["Skipping", "make_skipping"]


def make_skipping(formats: Formats, build: kinds.Build) -> NoSkipping:
    match build.skipping:
        case kinds.LateSkipping():
            return LateSkipping(formats)
        case kinds.Skipping():
            return Skipping(formats)
    return NoSkipping(formats)
