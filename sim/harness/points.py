"""What the harness can count inside a core."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Point:
    group: str
    name: str
    condition: str
    """Verilog, in the harness's scope, read on each rising edge."""
    out_of_reach: str = ""
    """Why this design cannot meet it, if so."""


INSTANCE = "core"
"""The harness's name for the top module of the Verilog."""
