"""`ssslms build`: generate, verify, synth and power, and one page with all their results."""

from pathlib import Path

from ..design import Design
from ..hdl.export import to_verilog
from ..hdl.export.manifest import manifest
from ..report.build import write_report
from ..report.folders import evidence_folder, root_of
from ..sim.results import VerifyResult
from ..studies.build.demonstration import demonstrate
from ..studies.build.results import BuildResult, NotRun
from ..synth.targets import choose_target
from .generate import generate
from .power import power
from .synth import synth
from .verify import NoSimulatorError, verify


def build(
    design: Design,
    *,
    target: str | None = None,
    route: bool = False,
    device: str | None = None,
    output: Path | str | None = None,
) -> BuildResult:
    """`target`, `route` and `device` are `synth`'s. A failed regression is in `complaint`."""
    choose_target(target, device, route)  # a slip in these should not cost the user minutes
    root = root_of(design, output)
    with evidence_folder(design, root, "build", to_verilog(design)) as folder:
        page = folder.file("report.html")
        generated = generate(design, output=root)
        folder.withdraw()
        regression: VerifyResult | NotRun
        try:
            regression = verify(design, output=root)
        except NoSimulatorError as error:
            regression = NotRun(str(error))
        result = BuildResult(
            design=design,
            generated=generated.files,
            manifest=manifest(design),
            verify=regression,
            synth=synth(design, target=target, route=route, device=device, output=root),
            power=power(design, output=root),
            demonstration=demonstrate(design),
            report=folder.final(page.name),
        )
        write_report(page, result)
    return result
