"""Yosys can lose a product as it packs registers into iCE40 DSP blocks, and says nothing of it.

The Verilog avoids the patterns that we know, but others come from how Yosys splits a wide product.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...common.errors import ToolError
from ..yosys import run_yosys
from .families import Family

# Yosys packs no register that follows a kept wire, and each `Multiplier` has one of this name.
KEEP_PRODUCTS = "setattr -set keep 1 w:a_times_b"
_BROKEN_NET = re.compile(r"Wire (.*) is used but has no driver|conflicting drivers for (.*):")


def with_sound_packing(family: Family, source: Path, top: str, **logs: Any) -> Family:
    """`family`, or if that would break this core, one that leaves products' registers in logic."""
    if family.packs_before is None:
        return family
    for tried in (family, replace(family, command=f"{KEEP_PRODUCTS}; {family.command}")):
        if not (broken := broken_nets(tried, source, top, **logs)):
            return tried
    raise ToolError(f"Yosys's {family.title} netlist would be wrong: it breaks {broken[0]}")


def broken_nets(family: Family, source: Path, top: str, **logs: Any) -> list[str]:
    """Those with no driver or with two, before later passes tie them off."""
    script = [
        f"read_verilog {source.name}",
        f"{family.command} -top {top} -run :{family.packs_before}",
        # The packed bits of a register stay behind, unused, until it is split.
        "simplemap t:$*dff*",
        "opt_clean",
        "tee -q -o nets.txt check",
    ]
    run_yosys(script, cwd=source.parent, **logs)
    report = source.with_name("nets.txt").read_text(encoding="utf-8")
    return ["".join(names).replace("\\", "") for names in _BROKEN_NET.findall(report)]
