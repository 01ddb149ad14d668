"""`ssslms power`: activity and energy of the gate netlist, checked against the model."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..common.progress import progress
from ..design import Design
from ..hdl.export import export
from ..jobs.made_up import Stimuli
from ..jobs.paths import CHANNELS
from ..report.power import write_report
from ..signals.coding import REALS, Coding
from ..signals.files import Recording, open_recording
from ..synth.cells.liberty import read_liberty
from ..synth.netlist.mapping import synthesise
from ..synth.netlist.verilog import structural_verilog
from ..synth.power.estimate import (
    DEFAULT_CLOCK_MHZ,
    MAX_SAMPLES,
    MIN_SAMPLES,
    affordable_samples,
    default_stimuli,
    estimate,
)
from ..synth.power.results import PowerResult
from ..synth.power.saif import gate_saif, rtl_saif
from .folders import design_record, evidence_folder, note_other_core

TARGETS = ("gates", "ecp5", "ice40", "xilinx", "gowin")


def power(
    design: Design,
    *,
    x: str | Path | Sequence[str | Path] | None = None,
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    samples: int | None = None,
    channel: str | None = None,
    pam_spacing: float | None = None,
    liberty: str | Path | None = None,
    clock_mhz: float = DEFAULT_CLOCK_MHZ,
    target: str = "gates",
    netlist: bool = False,
    output: str | Path | None = None,
) -> PowerResult:
    """Measure the core on the files `x` and `d`, or else on built-in stimuli.

    `channel` and `pam_spacing` vary the built-in stimuli. An FPGA `target` gives activity and no
    energy. `netlist` also writes the gates and their SAIF. docs/power.md has the rest.
    Raises `CheckError` if the netlist's outputs differ from the model's.
    """
    target, channel = target.lower(), channel and channel.lower()
    _check_options(design, samples, channel, pam_spacing, clock_mhz, target)
    if target != "gates" and (liberty or netlist):
        raise InputError(f"--liberty and --netlist are for --target gates, not {target}")
    recording = _open(design, x, d, coding.with_codes(codes))
    if recording and (channel or pam_spacing):
        raise InputError("--channel and --pam-spacing vary the built-in stimuli: drop them, or --x")
    library = read_liberty(liberty) if liberty else None

    names = {"report": "power.html", "json": "power.json", "saif": f"{design.name}.saif"}
    names["log"] = "power-yosys.log"
    if netlist:
        names |= {"netlist": f"{design.name}.gates.v", "netlist_saif": f"{design.name}.gates.saif"}
    inputs = [*(recording.paths if recording else ()), *([liberty] if liberty else [])]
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
            stimuli = _recorded(recording, limit)
            if not samples and recording.samples > limit:
                warnings.append(
                    f"only the first {limit:,} of {recording.samples:,} samples were simulated: "
                    "--samples takes more, and longer"
                )
        else:
            stimuli = default_stimuli(design, gates, samples, channel, pam_spacing)
        result, activity = estimate(design, gates, stimuli, clock_mhz=clock_mhz, target=target)
        result = replace(result, files=files, warnings=(*warnings, *result.warnings))

        _write(paths["saif"], rtl_saif(gates, activity, clock_mhz))
        if netlist:
            _write(paths["netlist"], structural_verilog(gates))
            _write(paths["netlist_saif"], gate_saif(gates, activity, clock_mhz))
        _write(paths["json"], [json.dumps(result.to_json(), indent=2, allow_nan=False), "\n"])
        write_report(paths["report"], result)
    return result


def _check_options(
    design: Design,
    samples: int | None,
    channel: str | None,
    pam_spacing: float | None,
    clock_mhz: float,
    target: str,
) -> None:
    if target not in TARGETS:
        raise InputError(f"unknown target {target!r}: choose from {', '.join(TARGETS)}")
    if channel is not None and channel not in CHANNELS:
        raise InputError(f"unknown channel {channel!r}: choose from {', '.join(CHANNELS)}")
    if samples is not None and not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise InputError(f"--samples is from {MIN_SAMPLES} to {MAX_SAMPLES}, not {samples}")
    lsb = design.formats.sample.lsb
    if pam_spacing is not None and not lsb <= pam_spacing <= 0.5:
        raise InputError(
            f"--pam-spacing is a fraction of full scale, from {lsb:g} to 0.5, not {pam_spacing:g}"
        )
    if not (math.isfinite(clock_mhz) and 1e-3 <= clock_mhz <= 1e4):
        raise InputError(f"--clock-mhz is from 0.001 to 10000, not {clock_mhz:g}")


def _open(
    design: Design,
    x: str | Path | Sequence[str | Path] | None,
    d: str | Path | None,
    coding: Coding,
) -> Recording | None:
    if not x and not d:
        if given := coding.arguments():
            raise InputError(f"{given[0]} describes the files of --x and --d: give those too")
        return None
    if not x or not d:
        raise InputError("--x and --d go together: give both, or neither for built-in stimuli")
    xs = [str(each) for each in ([x] if isinstance(x, str | Path) else x)]
    recording = open_recording(
        xs,
        str(d),
        sample_bits=design.formats.sample.bits,
        coding=coding,
        inputs=design.structure.lines.inputs,
    )
    if recording.samples < MIN_SAMPLES:
        raise InputError(f"{xs[0]} has {recording.samples} samples: power needs {MIN_SAMPLES}")
    return recording


def _recorded(recording: Recording, limit: int) -> Stimuli:
    blocks, length = [], 0
    for block in recording.blocks():
        blocks.append(block)
        if (length := length + len(block[1])) >= limit:
            break
    x, d = (np.concatenate(signal)[None, :limit] for signal in zip(*blocks, strict=True))
    return Stimuli(", ".join(path.name for path in recording.paths), x, d, recorded=True)


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)
