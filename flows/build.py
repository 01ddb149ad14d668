"""`ssslms build`: fit, generate, verify, synth and power, and one page with all their results."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import CheckError
from ..common.progress import notices_once
from ..design import Design, to_toml
from ..design.adaptation import check_adaptive
from ..hdl.export import to_verilog
from ..hdl.export.manifest import manifest
from ..jobs import job_of
from ..report.build import write_report
from ..report.fit import design_file
from ..report.folders import evidence_folder, result_folder, root_of
from ..signals import iq
from ..signals.coding import REALS, Coding
from ..signals.files import Specs
from ..sim.results import VerifyResult
from ..studies.build.demonstration import demonstrate
from ..studies.build.results import BuildResult, NotRun
from ..studies.fit.hardware import Hardware
from ..studies.fit.layout import open_to_fit
from ..studies.made_up_recording import MadeUp, made_up
from ..studies.workload_files import WorkloadFiles
from ..synth.fpga.fit import refuse_early
from ..synth.fpga.rate import parse_rate
from ..synth.targets import choose_target
from .generate import generate
from .power import power
from .run import run
from .synth import synth
from .verify import NoSimulatorError, verify

_DESIGN, _X, _D = "design.toml", "channel-x.npy", "channel-d.npy"
_SECONDS_FOR_OWN_SIGNALS = 120


@notices_once()
def build(
    design: Design,
    *,
    x: Specs = None,
    d: str | Path | None = None,
    coding: Coding = REALS,
    train: int | None = None,
    channel: Specs = None,
    baud: float | str | None = None,
    snr_db: float | None = None,
    fit: bool = True,
    keep: Collection[str] = (),
    rate: float | str | None = None,
    target: str | None = None,
    route: bool = False,
    device: str | None = None,
    output: Path | str | None = None,
) -> BuildResult:
    """`target`, `route`, `device` and `rate` are `synth`'s, and `x`, `d` and `train` are `run`'s.

    With `fit`, all keys but `keep` are first fitted to the signals and the rate; for active
    noise control, only the lanes are. Raises `CheckError` if the core fails on the signals. Any
    later failure is in `complaint`. For a `channel`, x and d are made up and kept in the folder.
    """
    # A slip in the options should not cost the user minutes.
    rate_hz = None if rate is None else parse_rate(rate)
    _, part = choose_target(target, device, route or rate_hz is not None)
    coding.require_x(x or channel, d, train)
    files = WorkloadFiles(channel, x, d, coding, snr_db, baud=baud)
    if files.makes_signals:
        x, d = _saved(design, made := made_up(design, files), output)
        design = design.read_from(*made.sources)
    signals: dict[str, Any] = {"x": x, "d": d, "coding": coding} if x else {}
    opened = (
        open_to_fit(design, x, d, coding, keep if fit else Design.model_fields, train)
        if x
        else None
    )
    recording = opened.recording if opened else None
    hardware = Hardware(part, rate_hz or (recording.rate if recording else None), keep)
    fitting, chosen = None, design
    if fit and opened and not job_of(design).closes_loop:
        fitting = opened.told(hardware.fitted(opened.design, opened.recording))
        chosen = fitting.design
    elif fit and hardware.rate_hz:
        chosen = hardware.shaped(design)
    check_adaptive(chosen)
    if part:
        refuse_early(chosen, part)

    root, paths = root_of(chosen, output), recording.paths if recording else ()
    with evidence_folder(chosen, root, "build", to_verilog(chosen), paths) as folder:
        page, record = folder.file("report.html"), folder.final(_DESIGN)
        if writes_design := (recording or chosen != design) and record not in design.sources:
            folder.write(_DESIGN, design_file(fitting) if fitting else to_toml(chosen))
        ran = run(chosen, **signals, train=train, output=root) if signals else None
        if ran and ran.complaint:
            raise CheckError(ran.complaint)
        generated = generate(chosen, output=root)
        folder.withdraw()
        regression: VerifyResult | NotRun
        try:
            regression = verify(
                chosen, **signals, train=train, within_seconds=_SECONDS_FOR_OWN_SIGNALS, output=root
            )
        except NoSimulatorError as error:
            regression = NotRun(str(error))
        routed_hz = hardware.rate_hz if part else None
        area = synth(chosen, target=target, route=route, device=device, rate=routed_hz, output=root)
        result = BuildResult(
            design=chosen,
            fit=fitting,
            run=ran,
            generated=generated.files | ({"design": record} if writes_design else {}),
            manifest=manifest(chosen),
            verify=regression,
            synth=area,
            power=power(chosen, **signals, output=root),
            demonstration=None if ran else demonstrate(chosen),
            report=folder.final(page.name),
        )
        write_report(page, result)
    return result


def _saved(design: Design, made: MadeUp, output: Path | str | None) -> tuple[str, Path]:
    """As files, so that `run`, `verify` and `power` can be given the same signals again."""
    inputs = design.structure.lines.inputs
    with result_folder(design, output, "channel", made.sources) as folder:
        for name, values in ((_X, made.trial.x.reshape(-1, inputs)), (_D, made.trial.d)):
            np.save(folder.file(name), iq.clipped(values))
    columns = f":{','.join(map(str, range(inputs)))}" * (inputs > 1)
    return f"{folder.final(_X)}{columns}", folder.final(_D)
