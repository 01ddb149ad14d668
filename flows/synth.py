"""`ssslms synth`: the core's area on an FPGA family or in gates."""

import json
from pathlib import Path

from ..common.errors import InputError
from ..common.output import OutputFolder
from ..common.progress import progress
from ..design import Design
from ..hdl.export import to_verilog
from ..synth.fpga.families import FAMILIES
from ..synth.fpga.results import FpgaArea, SynthResult
from ..synth.fpga.synthesis import NETLIST_VERILOG, synthesise
from ..synth.netlist.results import Area

TARGETS = (*FAMILIES, "gates")


def synth(
    design: Design, *, target: str | None = None, output: Path | str | None = None
) -> SynthResult:
    target = (target or "ecp5").lower()
    if target not in TARGETS:
        raise InputError(f"unknown target {target!r}: choose from {', '.join(TARGETS)}")
    names = {"log": "yosys.log", "result": "result.json"}
    if target != "gates":
        names["netlist"] = NETLIST_VERILOG
    names = {kind: f"synth/{target}/{name}" for kind, name in names.items()}
    with OutputFolder(output or Path("build", design.name), f"synth {target}") as folder:
        paths = {kind: folder.file(name) for kind, name in names.items()}
        files = {kind: folder.final(name) for kind, name in names.items()}
        verilog, logs = to_verilog(design), {"log": paths["log"], "published_log": files["log"]}
        area: FpgaArea | Area
        with progress(f"Synthesising for {target}"):
            if target == "gates":
                from ..synth.netlist import area as gates
                from ..synth.netlist import mapping

                area = gates.area(mapping.synthesise(verilog, design.name, None, **logs))
            else:
                area = synthesise(verilog, design.name, FAMILIES[target], folder.scratch, **logs)
                (folder.scratch / NETLIST_VERILOG).replace(paths["netlist"])
        result = SynthResult(design, target, area, files=files)
        paths["result"].write_text(json.dumps(result.to_json(), indent=2) + "\n", encoding="utf-8")
    return result
