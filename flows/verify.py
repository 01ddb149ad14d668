"""`ssslms verify`: the cocotb regression of the Verilog against the model."""

import time
from collections.abc import Sequence
from pathlib import Path

from ..common.errors import InputError, ToolError
from ..common.ledger import sha256
from ..design import Design
from ..design.files import to_toml
from ..hdl.export import to_verilog
from ..jobs import job_of
from ..report.folders import evidence_folder, note_other_core
from ..signals.coding import REALS, Coding
from ..signals.files import Specs, listed
from ..sim.junit import write_junit
from ..sim.own_files import affordable, check_verilog, own_signals
from ..sim.regression import NoSimulatorError, Regression, choose_simulator
from ..sim.rerun import refuse_huge_waves, repeated, with_rerun
from ..sim.results import VerifyResult

__all__ = ["NoSimulatorError", "verify"]


def verify(
    design: Design,
    *,
    simulator: str | None = None,
    seed: int = 0,
    verilog: Specs = (),
    x: Specs = (),
    d: str | Path | None = None,
    codes: bool = False,
    coding: Coding = REALS,
    train: int | None = None,
    within_seconds: float | None = None,
    tests: Sequence[str] = (),
    length: str = "normal",
    waves: bool = False,
    output: Path | str | None = None,
    arguments: Sequence[str] | None = None,
) -> VerifyResult:
    """Run the regression, and with `x` and `d` those signals too. Look at the result's `passed`.

    Raises `NoSimulatorError` if it cannot run at all. `verilog` replaces the generated core: its
    own file, then any that it needs. `arguments` name the design and the folder in the command
    that reruns a failure. With `within_seconds`, only about so much of `x` and `d` is played as
    the simulator gets through in that time.
    """
    started = time.monotonic()
    sources, xs = [Path(path) for path in listed(verilog)], listed(x)
    if seed < 0:
        raise InputError("--seed takes a whole number from 0 up")
    coding = coding.with_codes(codes)
    if not xs and (d is not None or coding != REALS or train is not None):
        raise InputError("your own signals need both --x and --d")
    generated = to_verilog(design)
    bulk = check_verilog(design, sources, generated) if sources else 1
    if not sources:
        note_other_core(design, output, generated, "; to check it, add --verilog")
    checked = sources[0] if sources else generated
    digest = sha256(checked)

    inputs, own = [*sources], []
    if xs:
        playback = job_of(design).playback(xs, d, coding, train)
        if within_seconds:
            playback = affordable(design, playback, simulator, within_seconds)
        own.append(own_signals(design, playback))
        inputs += playback.recording.paths
    regression = Regression.of(design, seed, length, sources, own, tests)
    folder = evidence_folder(design, output, "verify", checked, inputs)
    try:
        chosen = choose_simulator(design, simulator, regression.samples, bulk)
    except NoSimulatorError:
        with folder:
            folder.withdraw()
        raise
    regression = regression.within_reach_of(chosen, bulk)
    if waves and chosen.name == "verilator" and len(regression.names) > 1:
        refuse_huge_waves(design, regression.samples)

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
        command += repeated("--verilog", sources) + ["--length", length] * (length != "normal")
        signals = [*repeated("--x", xs), *repeated("--d", listed(d)), *coding.arguments()]
        signals += ["--train", str(train)] * (train is not None)
        cases = [with_rerun(design, case, command, signals) for case in cases]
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
