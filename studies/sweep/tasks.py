"""One measurement of one design. A task needs no file but those that it makes itself."""

import functools
import hashlib
import importlib
import json
import re
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ...common.errors import SsslmsError, ToolError
from ...design import Design
from ...hdl.export import export
from ...jobs.made_up import Stimuli
from ...signals.iq import split
from ...synth.fpga.results import FpgaArea, SynthResult
from ...synth.netlist.mapping import synthesise
from ...synth.power import estimate
from ..goal import Goal
from ..workloads import Recorded, Workload
from . import quality
from .results import Figures

# The quickest first.
MEASURES = ("quality", "energy", "area", "fmax")

_FOLDERS_THAT_DECIDE_FIGURES = ("design", "signals", "golden", "hdl", "jobs", "synth", "studies")

Synth = Callable[..., SynthResult]
"""The `synth` command, which measures area and Fmax."""


@dataclass(frozen=True)
class Task:
    """Only what bears on the figures is set, so that `key` outlasts other changes of options."""

    measure: str
    design: Design
    source: str
    """The `source_digest` of the ssslms that asked."""
    workload: str | None = None
    """Names one of the workloads that all tasks share, by its content."""
    goal: Goal | None = None
    target: str | None = None
    device: str | None = None

    @functools.cached_property
    def key(self) -> str:
        goal = self.goal and asdict(self.goal)
        fields = [self.measure, self.source, self.workload, goal, self.target, self.device]
        return hashlib.sha256(json.dumps([*fields, self.design.resolved()]).encode()).hexdigest()


@dataclass(frozen=True)
class Failure:
    message: str
    log: str = ""


def columns(measure: str, target: str) -> tuple[str, ...]:
    fpga = ("luts", "flip_flops", "multipliers", "block_rams")
    return {
        "quality": quality.COLUMNS,
        "energy": ("energy_pj_per_sample",),
        "area": ("cells", "area_um2", "ram_bits") if target == "gates" else fpga,
        "fmax": ("fmax_mhz", "sample_rate_mhz"),
    }[measure]


@functools.cache
def source_digest() -> str:
    """Figures from other code than this, in a journal or on a worker, must not join the table."""
    digest = hashlib.sha256()
    for name in _FOLDERS_THAT_DECIDE_FIGURES:
        folder = Path(importlib.import_module(f"...{name}", __package__).__path__[0])
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def workload_digest(workload: Workload) -> str:
    recorded = isinstance(workload, Recorded)
    names = ("x", "d", "clean", "response") if recorded else ("snr_db", "response")
    digest = hashlib.sha256(str(workload.seed).encode())
    for array in (getattr(workload, name) for name in names):
        values = np.ascontiguousarray(split(() if array is None else array), np.float64)
        digest.update(str(values.shape).encode() + values.tobytes())
    return digest.hexdigest()


def run_task(synth: Synth, task: Task, workloads: dict[str, Workload]) -> Figures | Failure:
    with tempfile.TemporaryDirectory(prefix="ssslms-sweep-") as scratch:
        try:
            return _measure(synth, task, workloads.get(task.workload or ""), Path(scratch))
        except SsslmsError as error:
            logs = (log.read_text(errors="replace") for log in sorted(Path(scratch).rglob("*.log")))
            # The log that it points to goes with the scratch folder, and comes back as text.
            return Failure(re.sub(r" \(see .*\)$", "", str(error)), "\n".join(logs))
        except Exception as error:
            return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def _measure(synth: Synth, task: Task, workload: Workload | None, scratch: Path) -> Figures:
    if task.source != source_digest():
        raise ToolError("the worker runs another version of ssslms: install the same one on all")
    if task.measure == "quality":
        assert workload and task.goal
        return quality.measure_quality(task.design, workload, task.goal)
    if task.measure == "energy":
        return _energy(task.design, workload, scratch)
    route = task.measure == "fmax"
    result = synth(task.design, target=task.target, route=route, device=task.device, output=scratch)
    if result.route:
        return {
            "fmax_mhz": round(result.route.fmax_mhz, 2),
            "sample_rate_mhz": float(f"{result.route.sample_rate_hz / 1e6:.5g}"),
        }
    area = result.area
    if not isinstance(area, FpgaArea):
        size = area.total
        return {"cells": size.cells, "area_um2": round(size.area_um2), "ram_bits": area.ram_bits}
    return {
        "luts": area.total.lut_equivalents + area.total.ram_luts,
        "flip_flops": area.total.flip_flops,
        "multipliers": area.total.multipliers,
        "block_rams": area.total.block_rams,
    }


def _energy(design: Design, workload: Workload | None, scratch: Path) -> Figures:
    netlist = synthesise(export(design), log=scratch / "yosys.log")
    stimuli = estimate.default_stimuli(design, netlist)
    if workload:
        recorded = isinstance(workload, Recorded)
        most = min(estimate.affordable_samples(design, netlist), estimate.MAX_SAMPLES)
        runs = quality.trials(
            design, workload, len(stimuli.d), most if recorded else stimuli.samples
        )
        stimuli = Stimuli.of("the sweep's signals", runs, design.formats.sample, recorded=recorded)
    result, _ = estimate.estimate(design, netlist, stimuli, modes=False)
    return {"energy_pj_per_sample": round(result.headline.total.energy, 2)}
