"""`ssslms synth`: the core's area in an FPGA family or in gates, and its clock on a part."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.progress import progress
from ..design import Design
from ..hdl.export import export
from ..report.folders import design_record, evidence_folder, note_other_core
from ..synth.fpga import fit, floorplan
from ..synth.fpga.families import FAMILIES
from ..synth.fpga.rate import check_rate, parse_rate
from ..synth.fpga.results import SynthResult
from ..synth.fpga.route import route as place_and_route
from ..synth.fpga.synthesis import NETLIST_VERILOG, synthesise
from ..synth.targets import choose_target


def synth(
    design: Design,
    *,
    target: str | None = None,
    route: bool = False,
    device: str | None = None,
    rate: float | str | None = None,
    seed: int = 1,
    output: Path | str | None = None,
) -> SynthResult:
    """`target` defaults to the `device`'s family, or else to ECP5. A `rate` implies `route`.

    A core that does not fit the device raises `InputError`, with the lanes that would.
    """
    wanted_hz = None if rate is None else parse_rate(rate)
    route = route or wanted_hz is not None
    target, part = choose_target(target, device, route)
    names = {"log": "yosys.log", "result": "result.json"}
    if target != "gates":
        names["netlist"] = NETLIST_VERILOG
    if route:
        names |= {"route_log": "nextpnr.log", "floorplan": floorplan.SCRIPT}
    names = {kind: f"synth/{target}/{name}" for kind, name in names.items()}
    if part:
        with progress(f"Checking the size against the {part.name}"):
            fit.refuse_early(design, part)

    core = export(design)
    verilog = core.text
    note_other_core(design, output, verilog)
    with evidence_folder(design, output, f"synth {target}", verilog) as folder:
        paths = {kind: folder.file(name) for kind, name in names.items()}
        files = {kind: folder.final(name) for kind, name in names.items()}
        folder.write(f"synth/{target}/design.toml", design_record(design, verilog))
        # A failure publishes its logs, which must not sit beside an earlier run's figures.
        folder.withdraw()

        def logs(kind: str) -> dict[str, Any]:
            return {"log": paths[kind], "published_log": files[kind]}

        scratch = folder.scratch
        with progress(f"Synthesising for {target}"):
            if target == "gates":
                # These load Numba, which the FPGA targets do without.
                from ..synth.netlist.area import area as gate_area
                from ..synth.netlist.mapping import synthesise as map_to_gates

                result = SynthResult(design, target, gate_area(map_to_gates(core, **logs("log"))))
            else:
                family = part.family if part else FAMILIES[target]
                area = synthesise(verilog, design.name, family, scratch, **logs("log"))
                (scratch / NETLIST_VERILOG).replace(paths["netlist"])
                result = SynthResult(design, target, area)
        if part:
            with progress(f"{'Routing' if route else 'Packing'} for the {part.name}"):
                result = replace(result, fit=fit.pack(design, part, scratch, for_routing=route))
                if route:
                    routed = place_and_route(design, part, scratch, seed=seed, **logs("route_log"))
                    result = replace(result, route=routed)
            if wanted_hz:
                result = replace(result, rate=check_rate(design, part, routed.fmax_mhz, wanted_hz))
        if (scratch / floorplan.SCRIPT).exists():
            (scratch / floorplan.SCRIPT).replace(paths["floorplan"])
        else:
            files.pop("floorplan", None)
        result = replace(result, files=files)
        paths["result"].write_text(json.dumps(result.to_json(), indent=2) + "\n", encoding="utf-8")
    return result
