"""Clock-by-clock vectors for one tap or lane by itself, with the model's answers."""

import re
from typing import Any

from ...design import Design, Format
from ...design import build as kinds
from ...design.interface import Port
from ...hdl.export.hierarchy import VerilogModule
from ..scenarios.script import Script
from .lane import EmphasisedWriter, LaneWriter, SharingWriter, TwoLineWriter
from .tap import TapWriter
from .writer import Draw, Step, Writer

_WRITERS: dict[type[kinds.Array], type[Writer]] = {
    kinds.Parallel: TapWriter,
    kinds.Linked: TapWriter,
    kinds.Pipelined: TapWriter,
    kinds.Wide: TapWriter,
    kinds.Folded: LaneWriter,
    kinds.Emphasised: EmphasisedWriter,
    kinds.Filtered: TwoLineWriter,
    kinds.Signed: TwoLineWriter,
    kinds.Sharing: SharingWriter,
}


def _extreme(s: Script, fixed: Format) -> Any:
    return s.pick([fixed.min, fixed.min, fixed.min + 1, -1, 0, 1, fixed.max - 1, fixed.max])


def _one_bit(s: Script, fixed: Format) -> Any:
    return s.pick([-1, 1]) << s.rng.integers(fixed.bits - 1)


# How each test draws its samples and each μ·e, and its weights.
TAP_TESTS: dict[str, tuple[Draw, Draw]] = {
    "tap_random": (lambda s, f: s.any_size(f, None), lambda s, f: s.uniform(f, None)),
    "tap_zero_crossing": (lambda s, f: s.any_size(f, None), lambda s, f: s.rng.integers(-2, 2)),
    "tap_rails": (_extreme, _extreme),
    "tap_rounding": (_one_bit, _one_bit),
}


def has_tap(verilog: str, tap: VerilogModule) -> bool:
    """Whether a file holds this module with these ports. One that was flattened does not."""
    found = re.search(rf"\bmodule\s+{re.escape(tap.name)}\s*\(([^;]*);", verilog)
    return bool(found and {port.name for port in tap.ports} <= set(re.findall(r"\w+", found[1])))


def tap_ports(tap: VerilogModule) -> list[Port]:
    """With its weight, which is watched even where the core has no use for it."""
    weight = Port("weight", "out", tap.widths["weight"])
    return list(dict.fromkeys([*tap.ports, weight]))


def tap_vectors(design: Design, ports: list[Port], name: str, seed: int, length: str) -> list[Step]:
    writer = _WRITERS[type(design.build.array)]
    steps = writer(Script(design, name, seed, length), *TAP_TESTS[name]).steps()
    inputs = {port.name for port in ports if port.direction == "in"} - {"clk"}
    # An all-ones mask skips nothing.
    steps[0].inputs = dict.fromkeys(inputs, 0) | {"skip_mask": -1} | steps[0].inputs
    for step in steps:
        step.inputs = {port: int(code) for port, code in step.inputs.items() if port in inputs}
        step.outputs = {port: int(code) for port, code in step.outputs.items()}
    return steps
