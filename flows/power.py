"""`ssslms power`: activity and energy of the gate netlist, checked against the model."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from ..common.progress import progress
from ..design import Design
from ..hdl.export import export
from ..jobs.made_up import Stimuli
from ..report.folders import design_record, evidence_folder, note_other_core
from ..report.power import write_report
from ..signals.coding import REALS, Coding
from ..signals.files import listed
from ..studies.workload_files import WorkloadFiles
from ..studies.workloads import Use
from ..synth.cells.liberty import read_liberty
from ..synth.netlist.mapping import synthesise
from ..synth.netlist.verilog import structural_verilog
from ..synth.power.estimate import (
    DEFAULT_CLOCK_MHZ,
    MAX_SAMPLES,
    affordable_samples,
    default_stimuli,
    estimate,
)
from ..synth.power.options import check_options
from ..synth.power.recorded import open_signals, recorded_stimuli
from ..synth.power.results import PowerResult
from ..synth.power.saif import gate_saif, rtl_saif


def power(
    design: Design,
    *,
    x: str | Path | Sequence[str | Path] | None = None,
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    samples: int | None = None,
    channel: str | Path | None = None,
    baud: float | str | None = None,
    pam_spacing: float | None = None,
    liberty: str | Path | Sequence[str | Path] | None = None,
    clock_mhz: float = DEFAULT_CLOCK_MHZ,
    target: str = "gates",
    netlist: bool = False,
    output: str | Path | None = None,
) -> PowerResult:
    """Measure the core on the files `x` and `d`, or else on built-in stimuli.

    `channel`, a kind or a file, and `pam_spacing` vary the built-in stimuli. An FPGA `target` gives
    activity and no energy. `netlist` also writes the gates and their SAIF. docs/power.md has the
    rest. Raises `CheckError` if the netlist's outputs differ from the model's.
    """
    # A kind is a plain word, and a file has a suffix.
    kind = str(channel).lower() if channel and not Path(channel).suffix else None
    check_options(design, samples, kind, pam_spacing, clock_mhz, target := target.lower())
    own = WorkloadFiles(None if kind else channel, baud=baud)
    if own.channel and pam_spacing:
        raise InputError("--pam-spacing is for the built-in channels: drop it, or the file")
    if target != "gates" and (liberty or netlist):
        raise InputError(f"--liberty and --netlist are for --target gates, not {target}")
    recording = open_signals(design, x, d, coding.with_codes(codes))
    if recording and (channel or pam_spacing):
        raise InputError("--channel and --pam-spacing vary the built-in stimuli: drop them, or --x")
    workload, channel_paths = own.open(design) if own.channel else (None, ())
    libraries = listed(liberty)
    library = read_liberty(*libraries) if libraries else None

    names = {"report": "power.html", "json": "power.json", "saif": f"{design.name}.saif"}
    names["log"] = "power-yosys.log"
    if netlist:
        names |= {"netlist": f"{design.name}.gates.v", "netlist_saif": f"{design.name}.gates.saif"}
    inputs = [*(recording.paths if recording else ()), *channel_paths, *map(Path, libraries)]
    core = export(design)
    verilog = core.text
    note_other_core(design, output, verilog)
    with evidence_folder(design, output, "power", verilog, inputs) as folder:
        paths = {role: folder.file(name) for role, name in names.items()}
        files = {role: folder.final(name) for role, name in names.items()}
        folder.write("power-design.toml", design_record(design, verilog))
        with progress("Mapping to standard cells"):
            gates = synthesise(core, library, log=paths["log"], published_log=files["log"])
        warnings = []
        if recording:
            limit = samples or min(affordable_samples(design, gates), MAX_SAMPLES)
            stimuli = recorded_stimuli(recording, limit)
            if not samples and recording.samples > limit:
                warnings.append(
                    f"only {limit:,} of {recording.samples:,} samples were simulated: "
                    "--samples takes more, and longer"
                )
        else:
            stimuli = default_stimuli(design, gates, samples, kind, pam_spacing)
            if workload:
                runs = workload.trials(design, Use.TEST, len(stimuli.d), stimuli.samples)
                text = f"made-up signals through {channel_paths[0].name}"
                stimuli = Stimuli.of(text, runs, design.formats.sample)
        result, activity = estimate(design, gates, stimuli, clock_mhz=clock_mhz, target=target)
        result = replace(result, files=files, warnings=(*warnings, *result.warnings))

        contents = {
            "saif": rtl_saif(gates, activity, clock_mhz),
            "json": [json.dumps(result.to_json(), indent=2, allow_nan=False), "\n"],
        }
        if netlist:
            contents["netlist"] = structural_verilog(gates)
            contents["netlist_saif"] = gate_saif(gates, activity, clock_mhz)
        for role, lines in contents.items():
            with paths[role].open("w", encoding="utf-8") as file:
                file.writelines(lines)
        write_report(paths["report"], result)
    return result
