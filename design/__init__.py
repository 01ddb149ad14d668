"""The frozen, validated design and all that follows from it."""

from .design import Design, valid
from .files import load_design, to_toml
from .formats import Format
from .presets import PRESETS

__all__ = ["PRESETS", "Design", "Format", "load_design", "to_toml", "valid"]
