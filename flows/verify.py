"""`ssslms verify`: the cocotb regression of the Verilog against the model."""

import re
import shlex
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common.errors import InputError, ToolError
from ..common.ledger import sha256
from ..design import Design
from ..design.files import to_toml
from ..hdl.export import to_verilog
from ..jobs import job_of
from ..signals.coding import REALS, Coding
from ..signals.files import Recording
from ..signals.scenario import Controls, Event, Read, Samples, Scenario
from ..sim.harness.harness import read_verilog
from ..sim.junit import write_junit
from ..sim.regression import NoSimulatorError, Regression, choose_simulator
from ..sim.results import Case, VerifyResult
from .folders import evidence_folder, note_other_core

__all__ = ["NoSimulatorError", "verify"]

Files = str | Path | Sequence[str | Path]

OWN_SIGNALS = "own_signals"
# Verilator's VCD takes about this much for each tap and sample.
_VCD_BYTES, _MOST_WAVE_BYTES = 500, 2e9


def verify(
    design: Design,
    *,
    simulator: str | None = None,
    seed: int = 0,
    verilog: Files = (),
    x: Files = (),
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    train: int | None = None,
    tests: Sequence[str] = (),
    length: str = "normal",
    waves: bool = False,
    output: Path | str | None = None,
    arguments: Sequence[str] | None = None,
) -> VerifyResult:
    """Run the regression, and with `x` and `d` those signals too. Look at the result's `passed`.

    Raises `NoSimulatorError` if it cannot run at all. `verilog` replaces the generated core: its
    own file, then any that it needs. `arguments` name the design and the folder in the command
    that reruns a failure.
    """
    started = time.monotonic()
    sources, xs = [Path(path) for path in _listed(verilog)], [str(spec) for spec in _listed(x)]
    if seed < 0:
        raise InputError("--seed takes a whole number from 0 up")
    coding = coding.with_codes(codes)
    if bool(xs) != (d is not None) or (not xs and (coding != REALS or train is not None)):
        raise InputError("your own signals need both --x and --d")
    generated = to_verilog(design)
    bulk = _check_verilog(design, sources, generated) if sources else 1
    if not sources:
        note_other_core(design, output, generated, "; to check it, add --verilog")
    checked = sources[0] if sources else generated
    digest = sha256(checked)

    inputs, own = [*sources], []
    if xs and d is not None:
        playback = job_of(design).playback(xs, d, coding, train)
        own.append(_own_signals(design, playback.recording, playback.train))
        inputs += playback.recording.paths
    regression = Regression.of(design, seed, length, sources, own)
    regression = regression.only(tests) if tests else regression
    folder = evidence_folder(design, output, "verify", checked, inputs)
    try:
        chosen = choose_simulator(design, simulator, regression.samples, bulk)
    except NoSimulatorError:
        with folder:
            folder.withdraw()
        raise
    regression = regression.within_reach_of(chosen, bulk)
    if waves and chosen.name == "verilator" and len(regression.names) > 1:
        _refuse_huge_waves(regression.samples * design.total_taps * _VCD_BYTES)

    with folder:
        junit, log = folder.file("verify.xml"), folder.file("verify.log")
        folder.withdraw()
        saved: list[Path] = []

        def wave_file(name: str) -> Path:
            saved.append(folder.final(f"waves/{name}"))
            return folder.file(f"waves/{name}")

        try:
            cases = regression.run(chosen, log, wave_file if waves else None)
        except ToolError as error:
            raise ToolError(f"{error} (see {folder.final(log.name)})") from None

        if arguments is None and any(case.failure for case in cases):
            folder.write("verify.toml", to_toml(design))
            arguments = [str(folder.final("verify.toml"))]
        command = [
            "ssslms",
            "verify",
            *(arguments or ()),
            "--sim",
            chosen.name,
            "--seed",
            str(seed),
        ]
        command += _options("--verilog", sources) + ["--length", length] * (length != "normal")
        signals = [*_options("--x", xs), "--d", str(d), *coding.arguments()]
        signals += ["--train", str(train)] * (train is not None)
        cases = [_with_rerun(design, case, command, signals) for case in cases]
        result = VerifyResult(
            design=design,
            simulator=chosen.name,
            version=chosen.version,
            seed=seed,
            length=length,
            verilog=sources[0] if sources else None,
            cases=tuple(cases),
            seconds=time.monotonic() - started,
            junit=folder.final(junit.name),
            log=folder.final(log.name),
            waves=tuple(saved),
            verilog_sha256=digest,
            reach=regression.reach,
            not_reached=regression.not_reached,
        )
        write_junit(junit, result)
    return result


def _listed(files: Files) -> Sequence[str | Path]:
    return [files] if isinstance(files, str | Path) else files


def _options(option: str, values: Sequence[str | Path]) -> list[str]:
    return [word for value in values for word in (option, str(value))]


def _with_rerun(design: Design, case: Case, command: list[str], signals: list[str]) -> Case:
    words = [*command, *signals * (case.name == OWN_SIGNALS), "--test", case.name]
    words += ["--waves"] * (case.samples * design.total_taps * _VCD_BYTES <= _MOST_WAVE_BYTES)
    return replace(case, rerun=shlex.join(words)) if case.failure else case


def _check_verilog(design: Design, sources: Sequence[Path], generated: str) -> float:
    """Returns how many times slower than the generated core these files will be, roughly."""
    texts = [read_verilog(path) for path in sources]
    modules = re.findall(r"^\s*(?:\(\*.*?\*\)\s*)?module\s+\\?([\w$]+)", "\n".join(texts), re.M)
    if design.name not in modules:
        hint = f"if its core is {modules[0]}, add --set name={modules[0]}" if modules else ""
        raise InputError(f"{sources[0]} has no module {design.name}: {hint or 'is it Verilog?'}")
    return max(1, len(texts[0]) / len(generated) / 8)


def _own_signals(design: Design, recording: Recording, train: int) -> Scenario:
    events: list[Event] = []
    start = 0
    for x, d in recording.blocks():
        training = np.arange(start, start + len(d)) < train + design.structure.error.delay
        events.append(Samples(x, d, Controls(train=training)))
        start += len(d)
    return Scenario(OWN_SIGNALS, (*events, *[Read()] * design.build.weight_access))


def _refuse_huge_waves(size: float) -> None:
    if size > _MOST_WAVE_BYTES:
        raise InputError(
            f"the waves of every test would take about {size / 1e9:.0f} GB: choose one with --test"
        )
