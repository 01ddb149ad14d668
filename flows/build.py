"""`ssslms build`: generate, verify, synth and power, and one page with all their results."""

from pathlib import Path

from ..common.output import OutputFolder
from ..design import Design
from ..hdl.manifest import manifest
from ..report.build import write_report
from ..sim.results import VerifyResult
from ..studies.build.demonstration import demonstrate
from ..studies.build.results import BuildResult, NotRun
from .generate import generate
from .power import power
from .synth import choose_target, synth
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
    root = Path(output or Path("build", design.name))
    with OutputFolder(root, "build") as folder:
        page = folder.file("report.html")
        folder.withdraw()
        generated = generate(design, output=root)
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
