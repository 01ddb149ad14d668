"""A Verilog harness that plays a scenario into a core and checks it on every clock."""

from ..verdict import Outcome
from .harness import Harness
from .program import Program

__all__ = ["Harness", "Outcome", "Program"]
